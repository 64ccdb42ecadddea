#include "blocks.h"

#include <stdatomic.h>

#include "scenario.h"

enum { MAX_BLOCKS = 512 };
static _Atomic(void *) blocks[MAX_BLOCKS];

/* Relaxed, so that TSan sees no order between threads that rondo did not make itself. */
static bool replace(void *old, void *new) {
  for (size_t i = 0; i < MAX_BLOCKS; i++) {
    void *expected = old;
    if (atomic_load_explicit(&blocks[i], memory_order_relaxed) == old &&
        atomic_compare_exchange_strong_explicit(&blocks[i], &expected, new, memory_order_relaxed,
                                                memory_order_relaxed))
      return true;
  }
  return false;
}

void blocks_note(void *block) { CHECK(replace(NULL, block)); }

void blocks_forget(void *block) { replace(block, NULL); }

size_t blocks_held(void) {
  size_t held = 0;
  for (size_t i = 0; i < MAX_BLOCKS; i++) held += blocks[i] != NULL;
  return held;
}
