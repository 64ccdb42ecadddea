/* Finds a call of native code that has just returned.
 *
 * V8 takes an interrupt only where a function begins and where a loop goes round. If it has been in
 * native code meanwhile, no such point lies between that call and the sample. So the call is the
 * last one before the sample in the function's source, but for those that are always quick. */
#ifndef NODE_LAST_CALL_H
#define NODE_LAST_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <uchar.h>

typedef struct source_text {
  const char16_t *units;
  size_t length;
} source_text;

typedef struct call_site {
  char name[64];
  int line, column; /* from 1 */
} call_site;

typedef enum stop_point {
  AT_FUNCTION, /* its start */
  AT_LOOP,
  AT_QUICK_CALL, /* a few built-in functions that cannot be the culprit take interrupts too */
  AT_CALL,       /* within a built-in function that takes interrupts, such as Atomics.wait */
} stop_point;

stop_point stop_point_at(source_text source, int line, int column);

/* The position is that of a loop, or of a call whose function has just begun. False if there is no
 * such call, or it is this one: an array's method that calls back. */
bool last_call_before(source_text source, int line, int column, call_site *found);

#endif
