/* A wake-up lets any thread, or a signal handler, have a callback run in the loop's poll phase. */
#ifndef RONDO_WAKEUP_H
#define RONDO_WAKEUP_H

#include <rondo/types.h>

/* Makes a wake-up, which is active until it is closed. */
RONDO_API int rondo_wakeup_create(rondo_loop *loop, rondo_handle **wakeup, rondo_fn fn,
                                  void *context);

/* The callback runs at least once after each send, and sees what the sender wrote before it.
 * Several sends may share one callback. Safe from any thread and from a signal handler, until the
 * handle's close callback. */
RONDO_API int rondo_wakeup_send(rondo_handle *wakeup);

#endif
