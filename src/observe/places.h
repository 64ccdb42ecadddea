/* Where the things that wait in a loop were made, by their origins. */
#ifndef OBSERVE_PLACES_H
#define OBSERVE_PLACES_H

#include "loop/loop.h"

enum { PLACE_FRAMES = 8 };

typedef struct place {
  origin from;
  uint8_t kind;               /* a rondo_kind */
  bool is_pending;            /* an operation that has yet to get its callback */
  bool is_marked;             /* during a sweep */
  const char *text;           /* an engine's, or NULL */
  void *frames[PLACE_FRAMES]; /* without an engine: the innermost first, then NULL */
  callback_code callback;     /* and the one that was running, if any */
} place;

/* NULL if it is not known. */
const place *place_of(const rondo_loop *loop, origin from);

/* All that are known, oldest first, until something is next scheduled. */
const place *places_all(const rondo_loop *loop, size_t *count);

/* Visits the timers that are started, and the immediates of the next check phase. */
void timers_visit(rondo_loop *loop, void (*visit)(void *context, const rondo_timer *record),
                  void *context);

#endif
