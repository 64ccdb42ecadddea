/* The pool: threads that all loops of the process share. */
#ifndef RONDO_WORK_H
#define RONDO_WORK_H

#include <rondo/types.h>

/* Runs `work` on a pool thread, then `done` in poll with 0, or with -ECANCELED if rondo_cancel came
 * first. `done` may be NULL. -EAGAIN if the pool has no thread and cannot start one. */
RONDO_API rondo_id rondo_queue_work(rondo_loop *loop, rondo_fn work, rondo_status_fn done,
                                    void *context);

/* Applies the rule for exit: waits for CPU work that is running and for file jobs that change
 * something, but not for reads, opens or lookups. If the process's first job came from a loop with
 * RONDO_LOOP_LIBUV_RULES, it also waits for CPU work that is queued. After that the pool starts
 * nothing, and new jobs get -ESHUTDOWN. Runs by itself when the process exits. */
RONDO_API void rondo_pool_shutdown(void);

/* Lower tier: a job in the caller's storage, which has rondo_job_size() bytes, is aligned as a
 * pointer, and belongs to the loop until `done` is called. The callbacks' context is the storage.
 */
typedef struct rondo_job rondo_job;

RONDO_API size_t rondo_job_size(void);
RONDO_API int rondo_job_start(rondo_loop *loop, rondo_job *job, rondo_fn work,
                              rondo_status_fn done);

/* -EBUSY if the job has begun or finished. */
RONDO_API int rondo_job_cancel(rondo_job *job);

#endif
