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

/* What the pool lets a schedule decide: when a job starts. src/schedule fills the table in. */
typedef struct pool_hook_table {
  /* Takes a job over, to give it to pool_submit later. False if it leaves that to the caller. */
  bool (*take)(rondo_loop *loop, rondo_job *job);
  /* Gives true if it has taken the job and not yet submitted it. */
  bool (*cancel)(rondo_job *job);
  void (*before_close)(void);
} pool_hook_table;

/* NULL unless the process is under a schedule. */
extern const pool_hook_table *pool_hooks;

#endif
