/* Makes a library look as if it had a libuv of its own, since Debian's archive cannot go into one.
 * A call that is not taken over by the layer ends the program. */
#include <stdlib.h>

#define STAND_IN(name) \
  __attribute__((aligned(16))) void name(void) { abort(); }

STAND_IN(uv_available_parallelism)
STAND_IN(uv_close)
STAND_IN(uv_loop_fork)
STAND_IN(uv_loop_init)
STAND_IN(uv_print_all_handles)

/* On arm64 the jumps of short functions go into a long one. */
__attribute__((aligned(16))) void uv_run(void) {
  __asm__ volatile(".rept 64; nop; .endr");
  abort();
}

STAND_IN(uv_walk)
STAND_IN(pads_the_one_before)
