#include "observe/trace_code.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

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
    Dl_info info;
    struct link_map *module = NULL;
    char path[PATH_MAX];
    if (dladdr1(frames[i], &info, (void **)&module, RTLD_DL_LINKMAP) &&
        realpath(*module->l_name ? module->l_name : "/proc/self/exe", path))
      fprintf(lines, "%zx %s\n", (size_t)((uintptr_t)frames[i] - module->l_addr), path);
  }
  fclose(lines);
  return text;
}
