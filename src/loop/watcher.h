/* A watcher waits for a descriptor to be ready. It is level-triggered, and does not keep the loop
 * alive. Events are rondo_events. */
#ifndef LOOP_WATCHER_H
#define LOOP_WATCHER_H

#include <rondo/watch.h>

#include "backend/backend.h"
#include "base/list.h"

typedef struct watcher {
  list changed; /* linked while the back end has yet to hear of `wanted` */
  /* `events` may hold RONDO_ERROR or RONDO_HANG_UP beside what was wanted. */
  void (*ready)(rondo_loop *loop, struct watcher *watcher, unsigned events);
  int fd;
  uint16_t wanted;
  bool runs_last; /* after all else that one poll found; only the loop's signal watcher does */
  uint8_t kind;   /* of its handle, if the scheduler may delay its events; else RONDO_KIND_NONE */
} watcher;

void watcher_init(watcher *watcher, int fd,
                  void (*ready)(rondo_loop *, struct watcher *, unsigned events));

/* Sets the events to wait for; the kernel hears of it at the next poll. It can fail only while the
 * watcher is not attached, which it is from its first success until watcher_detach: -ENOMEM, or
 * -EEXIST if another watcher is waiting on the descriptor. A watcher that waits for nothing may be
 * detached in favour of another. */
int watcher_set(rondo_loop *loop, watcher *watcher, unsigned events);

/* Attaches the watcher now, so that watcher_set will not fail. */
int watcher_attach(rondo_loop *loop, watcher *watcher);

/* Stops at once, and drops events that were already found. Call it before closing the descriptor.
 */
void watcher_detach(rondo_loop *loop, watcher *watcher);

/* For poll: tells the back end of the changes. If it refuses a descriptor the result is false,
 * and that one is put on the ready list if it is ready now. */
bool watchers_apply(rondo_loop *loop);

/* Whether a wait of the back end's would end for every watcher. */
bool watchers_applied(const rondo_loop *loop);

/* Has the back end told of every watcher again. */
void watchers_renew(rondo_loop *loop);

/* Whose event this is, or NULL if nobody wants it any more. */
watcher *watcher_of(rondo_loop *loop, ready_event event);
void watcher_run(rondo_loop *loop, watcher *watcher, unsigned events);

#endif
