#include "base/slab.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

/* From this size on a chunk is mapped in huge pages, which spares page faults and TLB misses. */
enum { HUGE_PAGE = 2 << 20 };
enum { CACHE_LINE = 64 };

static size_t chunk_bytes(const slab *slab, unsigned chunk) {
  return ((size_t)SLAB_FIRST_CHUNK << chunk) * slab->size;
}

/* Aligns the chunk to a cache line, so that an object of that size does not straddle two. It aligns
 * by hand because calloc leaves fresh pages untouched, which aligned_alloc and memset would not.
 * The pointer to free is stored just before the chunk. */
static char *small_chunk_create(size_t bytes) {
  char *block = calloc(1, bytes + CACHE_LINE);
  if (!block) return NULL;
  char **chunk = (char **)(block + CACHE_LINE - (uintptr_t)block % CACHE_LINE);
  chunk[-1] = block;
  return (char *)chunk;
}

static char *chunk_create(size_t bytes) {
  if (bytes < HUGE_PAGE) return small_chunk_create(bytes);
  char *chunk = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (chunk == MAP_FAILED) return NULL;
  madvise(chunk, bytes, MADV_HUGEPAGE);
  return chunk;
}

void *slab_grow(slab *slab) {
  assert(slab->size >= sizeof(void *));
  uint32_t position = slab->used + SLAB_FIRST_CHUNK;
  bool starts_chunk = (position & (position - 1)) == 0;
  if (starts_chunk) {
    unsigned chunk = (unsigned)__builtin_ctz(position) - SLAB_FIRST_BITS;
    if (chunk == SLAB_CHUNKS) return NULL;
    if (!slab->chunks) slab->chunks = calloc(SLAB_CHUNKS, sizeof *slab->chunks);
    if (!slab->chunks) return NULL;
    slab->chunks[chunk] = chunk_create(chunk_bytes(slab, chunk));
    if (!slab->chunks[chunk]) return NULL;
  }
  return slab_at(slab, slab->used++);
}

/* The search starts at the newest chunk, which is as large as all the others together. */
uint32_t slab_index(const slab *slab, const void *object) {
  unsigned chunk =
      31 - (unsigned)__builtin_clz(slab->used - 1 + SLAB_FIRST_CHUNK) - SLAB_FIRST_BITS;
  size_t offset;
  while ((offset = (uintptr_t)object - (uintptr_t)slab->chunks[chunk]) >= chunk_bytes(slab, chunk))
    chunk--;
  assert(offset % slab->size == 0);
  bool power_of_two = (slab->size & (slab->size - 1)) == 0;
  size_t place = power_of_two ? offset >> __builtin_ctz(slab->size) : offset / slab->size;
  return (uint32_t)place + (SLAB_FIRST_CHUNK << chunk) - SLAB_FIRST_CHUNK;
}

void slab_destroy(slab *slab) {
  for (unsigned chunk = 0; slab->chunks && chunk < SLAB_CHUNKS && slab->chunks[chunk]; chunk++) {
    size_t bytes = chunk_bytes(slab, chunk);
    if (bytes < HUGE_PAGE)
      free(((char **)slab->chunks[chunk])[-1]);
    else
      munmap(slab->chunks[chunk], bytes);
  }
  free(slab->chunks);
  *slab = (struct slab){.size = slab->size};
}
