/* Code addresses, as text that means something once the process is gone. */
#ifndef OBSERVE_TRACE_CODE_H
#define OBSERVE_TRACE_CODE_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_FRAMES = 10, CODE_CACHE_SIZE = 512 };

/* The ids of the stacks that were described lately. */
typedef struct code_cache {
  uint64_t hashes[CODE_CACHE_SIZE];
  uint32_t ids[CODE_CACHE_SIZE];
} code_cache;

/* Where the id of these frames is kept. It holds 0 if they are new. */
uint32_t *code_cache_slot(code_cache *cache, void *const *frames, size_t count);

/* The bytes of a RONDO_RECORD_CODE, for the caller to free, or NULL. */
char *code_describe(void *const *frames, size_t count, size_t *size);

#endif
