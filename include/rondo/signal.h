/* Signals as callbacks. Any number of handles, on any loops and threads, may wait for the same
 * signal, and each of them gets every one that the process catches while it is started.
 *
 * The first handle that starts takes the signal's disposition over, and the last one that stops
 * puts it back (with RONDO_LOOP_LIBUV_RULES, sets it to the default). A signal that every thread
 * blocks is not caught. */
#ifndef RONDO_SIGNAL_H
#define RONDO_SIGNAL_H

#include <rondo/types.h>

/* Runs at the end of poll, once for each signal that was caught, in the order they arrived. */
typedef void (*rondo_signal_fn)(void *context, int signal);

enum rondo_signal_flags {
  /* Stop just before the first callback. While only such handles wait for a signal, a second one
   * has its default effect even if the loop is stuck: the first Ctrl-C asks, the second kills. */
  RONDO_SIGNAL_ONCE = 1 << 0,
};

/* Makes a handle that waits for no signal yet. */
RONDO_API int rondo_signal_create(rondo_loop *loop, rondo_handle **handle, rondo_signal_fn fn,
                                  void *context);

/* Waits for `signal` in place of any other. If the handle waits for it already, only the flags
 * change. -EINVAL for a signal that cannot be caught, after which the handle is stopped; -EMFILE if
 * the loop's first signal finds no descriptors. */
RONDO_API int rondo_signal_start(rondo_handle *handle, int signal, unsigned flags);

/* Also drops the signals that were caught for this handle and have not had their callback. */
RONDO_API int rondo_signal_stop(rondo_handle *handle);

#endif
