#include "observe/trace_code.h"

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

typedef struct search {
  uintptr_t address;
  FILE *lines;
} search;

/* dladdr would go through all of a module's symbols, and Node has tens of thousands. */
static int describe_if_inside(struct dl_phdr_info *module, size_t size, void *context) {
  (void)size;
  const search *search = context;
  uintptr_t offset = search->address - module->dlpi_addr;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || offset - segment->p_vaddr >= segment->p_memsz) continue;
    char path[PATH_MAX];
    if (realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", path))
      fprintf(search->lines, "%zx %s\n", (size_t)offset, path);
    return 1;
  }
  return 0;
}

char *code_describe(void *const *frames, size_t count, size_t *size) {
  char *text = NULL;
  FILE *lines = open_memstream(&text, size);
  if (!lines) return NULL;
  for (size_t i = 0; i < count; i++)
    dl_iterate_phdr(describe_if_inside, &(search){(uintptr_t)frames[i], lines});
  fclose(lines);
  return text;
}
