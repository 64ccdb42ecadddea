/* A job as its loop sees it, and what becomes of the pool at exit. */
#include "pool/job.h"

#include <stdlib.h>

#include "loop/dispatch.h"
#include "os/last_at_exit.h"
#include "pool/pool.h"

/* With more file operations than this in flight, the pool takes them all. It need not find out
 * whether each could block, and it leaves the loop's CPU to the loop. */
enum { MAX_INLINE_IN_FLIGHT = 16 };

const pool_hook_table *pool_hooks;

static void describe(rondo_loop *loop, rondo_job *job, job_class class, rondo_kind kind,
                     rondo_fn work, rondo_status_fn done) {
  *job = (rondo_job){.loop = loop,
                     .work = work,
                     .done = done,
                     .from = origin_here(loop, kind),
                     .class = (uint8_t) class,
                     .kind = (uint8_t)kind};
}

int job_start(rondo_loop *loop, rondo_job *job, job_class class, rondo_kind kind, rondo_fn work,
              rondo_status_fn done) {
  int error = job && work && done ? loop_check(loop) : -EINVAL;
  if (error) return error;
  pool_start(loop);
  describe(loop, job, class, kind, work, done);
  error = pool_hooks && pool_hooks->take(loop, job) ? 0 : pool_submit(job);
  if (error) {
    origin_cancel(loop, job->from);
    return error;
  }
  operation_begin(loop);
  loop->results.pooled++;
  loop->metrics.jobs_pooled++;
  loop->metrics.files_pooled += kind == RONDO_KIND_FILE;
  return 0;
}

/* A job that ran at once would overtake those that libuv runs first: the jobs of this loop, and
 * other loops' file jobs. The pool starts even so, since later its threads may not be had. */
bool job_may_run_inline(rondo_loop *loop) {
  if (loop->flags & RONDO_LOOP_NO_INLINE_FILES || loop_runs_elsewhere(loop)) return false;
  pool_start(loop);
  return !loop->results.pooled && loop->results.inlined < MAX_INLINE_IN_FLIGHT &&
         !pool_has_file_jobs();
}

void job_finish_inline(rondo_loop *loop, rondo_job *job, rondo_kind kind, rondo_status_fn done) {
  describe(loop, job, JOB_INLINE, kind, NULL, done);
  result_add_inline(loop, job);
  operation_begin(loop);
  loop->metrics.jobs_inline++;
  /* An embedder may be waiting already, as it would for the pool. */
  if (loop->poller.backend.exposed) inbox_post(&loop->inbox, INBOX_RESULTS);
}

size_t rondo_job_size(void) { return sizeof(rondo_job); }

int rondo_job_start(rondo_loop *loop, rondo_job *job, rondo_fn work, rondo_status_fn done) {
  return job_start(loop, job, JOB_CPU, RONDO_KIND_WORK, work, done);
}

int rondo_job_start_on_files(rondo_loop *loop, rondo_job *job, bool may_change, rondo_fn work,
                             rondo_status_fn done) {
  return job_start(loop, job, may_change ? JOB_FILE_CHANGE : JOB_FILE_READ, RONDO_KIND_WORK, work,
                   done);
}

int rondo_job_cancel(rondo_job *job) {
  if (!job || !job->loop) return -EINVAL;
  return pool_hooks && pool_hooks->cancel(job) ? 0 : pool_cancel(job);
}

void rondo_pool_shutdown(void) {
  if (!pool_is_started()) return;
  if (pool_hooks) pool_hooks->before_close();
  pool_close();
}

static void shut_down_last(void *unused) {
  (void)unused;
  rondo_pool_shutdown();
}

/* The libraries that use libuv may still need the pool in their destructors. After those, though,
 * the process has left its schedule. */
__attribute__((destructor)) static void shut_down_at_exit(void) {
  if (!pool_is_started()) return;
  if (!pool_serves_libuv() || pool_hooks || !run_last_at_exit(shut_down_last))
    rondo_pool_shutdown();
}
