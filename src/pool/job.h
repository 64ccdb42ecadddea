/* Starting jobs: work that may block, and so runs in the pool. */
#ifndef POOL_JOB_H
#define POOL_JOB_H

#include <rondo/work.h>

#include "loop/result.h"

/* Runs `work` in the pool and then `done` in poll, both with the job as their context. `done` gets
 * 0 or -ECANCELED. The job counts as an operation meanwhile. -EAGAIN if no thread can be had. */
int job_start(rondo_loop *loop, rondo_job *job, job_class class, rondo_kind kind, rondo_fn work,
              rondo_status_fn done);

/* Whether work that cannot block may be done on the loop's thread in place of job_start. */
bool job_may_run_inline(rondo_loop *loop);

/* For work that the caller has just done on the loop's thread: `done` runs in a later poll. */
void job_finish_inline(rondo_loop *loop, rondo_job *job, rondo_kind kind, rondo_status_fn done);

/* rondo_job_cancel, in the form that a ticket takes. */
static inline int job_cancel(void *job) { return rondo_job_cancel(job); }

#endif
