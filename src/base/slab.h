/* A slab allocator: objects of one size, which never move and can be found by index.
 *
 * Memory goes back to the system only in slab_destroy, so a freed object can still be read. Its
 * first pointer then links the free list, and the rest stays as it was left. An object that was
 * never used before is zero. */
#ifndef BASE_SLAB_H
#define BASE_SLAB_H

#include <stddef.h>
#include <stdint.h>

/* Chunk n holds SLAB_FIRST_CHUNK << n objects. */
enum { SLAB_FIRST_BITS = 4, SLAB_FIRST_CHUNK = 1 << SLAB_FIRST_BITS, SLAB_CHUNKS = 24 };

/* To initialise a slab, zero it and set `size`. */
typedef struct slab {
  void *freed; /* the free list */
  char **chunks;
  uint32_t size; /* of one object */
  uint32_t used; /* how many objects were ever handed out; the newest has index used - 1 */
} slab;

/* For slab_take: an object that was never used, or NULL. */
void *slab_grow(slab *slab);
void slab_destroy(slab *slab);

/* NULL if there is no memory. */
static inline void *slab_take(slab *slab) {
  void *object = slab->freed;
  if (!object) return slab_grow(slab);
  slab->freed = *(void **)object;
  return object;
}

static inline void slab_give(slab *slab, void *object) {
  *(void **)object = slab->freed;
  slab->freed = object;
}

uint32_t slab_index(const slab *slab, const void *object);

/* NULL if no object ever had this index. */
static inline void *slab_at(const slab *slab, uint32_t index) {
  if (index >= slab->used) return NULL;
  uint32_t position = index + SLAB_FIRST_CHUNK;
  unsigned top = 31 - (unsigned)__builtin_clz(position);
  return slab->chunks[top - SLAB_FIRST_BITS] + (size_t)(position - (1U << top)) * slab->size;
}

#endif
