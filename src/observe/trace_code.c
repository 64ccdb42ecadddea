#include "observe/trace_code.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/module.h"

uint32_t *code_cache_slot(code_cache *cache, void *const *frames, size_t count) {
  uint64_t hash = 0;
  for (size_t i = 0; i < count; i++)
    hash = (hash ^ hash >> 29 ^ (uintptr_t)frames[i]) * 0x9e3779b97f4a7c15;
  size_t slot = (hash >> 40) % CODE_CACHE_SIZE;
  if (cache->hashes[slot] != hash) cache->ids[slot] = 0;
  cache->hashes[slot] = hash;
  return &cache->ids[slot];
}

char *code_describe(void *const *frames, size_t count, size_t *size) {
  char *text = NULL;
  FILE *lines = open_memstream(&text, size);
  if (!lines) return NULL;
  for (size_t i = 0; i < count; i++) {
    module owner;
    char path[PATH_MAX];
    if (module_find(&owner, frames[i]) && realpath(owner.path, path))
      fprintf(lines, "%zx %s\n", (size_t)((uintptr_t)frames[i] - owner.base), path);
  }
  fclose(lines);
  return text;
}
