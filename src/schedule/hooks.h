/* Where the loop hands over to the scheduler. Each is called only if scheduled(loop) or, for those
 * that have no loop, in_world(): so a loop without a schedule pays one branch at each. */
#ifndef SCHEDULE_HOOKS_H
#define SCHEDULE_HOOKS_H

#include <rondo/file_op.h>
#include <sys/types.h>

#include "loop/loop.h"
#include "loop/watcher.h"
#include "schedule/world.h"

static inline bool scheduled(const rondo_loop *loop) {
  return __builtin_expect(loop->scheduler != NULL, 0);
}

/* For a new loop in a world, before it reads the clock. */
int schedule_attach(rondo_loop *loop);

OUT_OF_LINE rondo_time schedule_read_clock(void);
OUT_OF_LINE void schedule_before_update(rondo_loop *loop);

/* Runs the poll phase. False if the loop is to run it as usual. */
OUT_OF_LINE bool schedule_poll(rondo_loop *loop, bool may_wait);

/* Before the first time that a watcher waits. */
OUT_OF_LINE void schedule_watch(rondo_loop *loop, watcher *watcher);

/* How many of `room` bytes a stream may read now. */
OUT_OF_LINE size_t schedule_read_size(rondo_loop *loop, int fd, size_t room);
OUT_OF_LINE void schedule_after_write(rondo_loop *loop, int fd);

/* Says what the next job does. */
OUT_OF_LINE void schedule_describe_file(rondo_loop *loop, const rondo_file_op *op);
OUT_OF_LINE void schedule_note_file(const rondo_file_op *op);
OUT_OF_LINE void schedule_after_file(const rondo_file_op *op, int64_t result);

/* Takes a job over, and later gives it to pool_submit. False if it leaves that to the caller. */
OUT_OF_LINE bool schedule_take_job(rondo_loop *loop, rondo_job *job);
OUT_OF_LINE bool schedule_cancel_job(rondo_job *job);
void schedule_before_exit(void);

/* Whether the scheduler decides when a wake-up that this thread sends is seen. */
OUT_OF_LINE bool schedule_holds_wakeup(const rondo_loop *loop);

/* Takes a child over: `deliver` is to collect it and run its callback. False as for a job. */
typedef void (*exit_fn)(rondo_loop *loop, void *child);
OUT_OF_LINE bool schedule_take_child(rondo_loop *loop, pid_t pid, exit_fn deliver, void *child);
OUT_OF_LINE void schedule_drop_child(rondo_loop *loop, void *child);

/* Says that a thread or a process is about to act, so that the next poll waits for it. */
static inline void schedule_expect_stir(void) {
  if (this_world) this_world->unsettled = true;
}

#endif
