/* What the loop lets a schedule replace: the clock, and the choice of poll's next event.
 * src/schedule fills the table in. pool/job.h and io/schedule_hooks.h declare the tables of their
 * layers. */
#ifndef LOOP_SCHEDULE_HOOKS_H
#define LOOP_SCHEDULE_HOOKS_H

#include "loop/poll.h"
#include "loop/watcher.h"

typedef struct loop_hook_table {
  /* The clock. */
  rondo_time (*read_clock)(void);
  void (*before_update_now)(rondo_loop *loop);
  /* Gives false if this loop, or this thread, is not under the schedule. The next three are called
   * only in a poll for which it gave true. */
  bool (*begin_poll)(rondo_loop *loop, bool may_wait);
  /* Waits on the virtual clock. Gives true to gather again, and false if a timer is due. */
  bool (*wait)(rondo_loop *loop);

  /* The choosing. `hold` takes the events whose order it decides out of those that poll has
   * gathered, and gives whether there is any event now, held or not. */
  bool (*hold)(rondo_loop *loop);
  /* `event` is zeroed, or is the one that was just delivered. Gives true and the next one, or false
   * if those that are left must wait. */
  bool (*choose)(rondo_loop *loop, poll_event *event);

  /* A watcher is about to wait for other events than before. */
  void (*before_watch)(rondo_loop *loop, watcher *watcher);
  /* Whether a wake-up that this thread sends must wait until the schedule releases it. */
  bool (*holds_wakeup)(const rondo_loop *loop);
} loop_hook_table;

/* NULL unless the process is under a schedule, so that any other pays one branch at each point. */
extern const loop_hook_table *loop_hooks;

#endif
