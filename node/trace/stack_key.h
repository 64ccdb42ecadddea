/* A quick way to know that JavaScript has been at this very point before. */
#ifndef NODE_TRACE_STACK_KEY_H
#define NODE_TRACE_STACK_KEY_H

#include <stddef.h>
#include <stdint.h>

enum { STACK_KEY_MAX_DEPTH = 32 };

/* A hash of where the calling thread's innermost `depth` frames of JavaScript stand, or 0 if that
 * cannot be told. Stacks with one key have the same functions at the same positions, to that depth.
 */
uint64_t stack_key(size_t depth);

#endif
