/* The pool: threads that all loops of the process share. At exit the process waits for CPU work
 * that is running and for file jobs that change something, but not for reads, opens or lookups. */
#ifndef RONDO_WORK_H
#define RONDO_WORK_H

#include <rondo/types.h>

/* Runs `work` on a pool thread, then `done` in poll with 0, or with -ECANCELED if rondo_cancel came
 * first. `done` may be NULL. -EAGAIN if the pool has no thread and cannot start one. */
RONDO_API rondo_id rondo_queue_work(rondo_loop *loop, rondo_fn work, rondo_status_fn done,
                                    void *context);

#endif
