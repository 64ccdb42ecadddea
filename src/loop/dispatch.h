/* The one way in which the library calls its user. */
#ifndef LOOP_DISPATCH_H
#define LOOP_DISPATCH_H

#include "loop/loop.h"

/* Call this wherever a callback is scheduled, and keep the result for DISPATCH. */
static inline origin origin_here(rondo_loop *loop, rondo_kind kind) {
  (void)loop, (void)kind;
  return 0;
}

static inline void callback_begin(rondo_loop *loop, rondo_kind kind, origin from,
                                  callback_code code) {
  (void)loop, (void)kind, (void)from, (void)code;
}

static inline void callback_end(rondo_loop *loop) { (void)loop; }

/* Runs a callback from within a checkpoint. */
#define DISPATCH_QUEUED(loop, kind, from, fn, ...)              \
  do {                                                          \
    rondo_loop *const called_on = (loop);                       \
    callback_begin(called_on, kind, from, (callback_code)(fn)); \
    (fn)(__VA_ARGS__);                                          \
    callback_end(called_on);                                    \
  } while (0)

/* Runs a callback of the current phase, and then the checkpoint. The callback may free whatever the
 * arguments came from. DISPATCH_THEN evaluates `between` before the checkpoint. */
#define DISPATCH(loop, ...) DISPATCH_THEN(loop, (void)0, __VA_ARGS__)
#define DISPATCH_THEN(loop, between, kind, from, fn, ...)                  \
  do {                                                                     \
    rondo_loop *const dispatcher = (loop);                                 \
    dispatcher->metrics.callbacks[dispatcher->phase]++;                    \
    DISPATCH_QUEUED(dispatcher, kind, from, fn, __VA_ARGS__);              \
    (between);                                                             \
    if (dispatcher->checkpoint.due) checkpoint_after_callback(dispatcher); \
  } while (0)

#endif
