/* The one way in which the library calls its user. */
#ifndef LOOP_DISPATCH_H
#define LOOP_DISPATCH_H

#include "loop/loop.h"

/* The benchmark builds a library with 0 here, as a baseline. */
#ifndef OBSERVABLE
#define OBSERVABLE 1
#endif

static inline bool observed(const rondo_loop *loop) {
  return OBSERVABLE && __builtin_expect(loop->observers.first != NULL, 0);
}

/* Call this wherever a callback is scheduled, and keep the result for DISPATCH. */
static inline origin origin_here(rondo_loop *loop, rondo_kind kind) {
  return observed(loop) ? observe_scheduled(loop, kind) : 0;
}

/* Call this where what was scheduled is stopped, or replaced, without a last callback. */
static inline void origin_cancel(rondo_loop *loop, origin from) {
  if (observed(loop)) observe_cancelled(loop, from);
}

/* Both: what waits at `*from` is started anew, or closed. */
static inline void origin_replace(rondo_loop *loop, origin *from, rondo_kind kind) {
  if (!observed(loop)) return;
  observe_cancelled(loop, *from);
  *from = observe_scheduled(loop, kind);
}

static inline void callback_begin(rondo_loop *loop, rondo_kind kind, origin from,
                                  callback_code code) {
  if (observed(loop)) observe_begin(loop, kind, from, code);
}

/* A dispatched function that is only a trampoline says this before it calls the user's. */
static inline void callback_is(rondo_loop *loop, callback_code code) {
  if (observed(loop)) observe_named(loop, code);
}

static inline void callback_end(rondo_loop *loop) {
  if (observed(loop)) observe_end(loop);
}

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
