/* The pool: which lane a job takes, and what becomes of the lanes at a fork and at exit. */
#include "io/job.h"

#include <stdlib.h>

#include "io/lane.h"
#include "loop/dispatch.h"
#include "schedule/hooks.h"

enum {
  THREADS_PER_LANE = 4,
  MAX_SHARED_THREADS = 1024,
  /* With more file operations than this in flight, the pool takes them all. It gets them in
   * batches, need not find out whether each could block, and leaves the loop's CPU to the loop. To
   * share them would be the worst of both, as the pool would be woken for each. */
  MAX_INLINE_IN_FLIGHT = 16,
};

enum { CPU, FILES, LOOKUPS, POOL_LANES };

static struct {
  lane lanes[POOL_LANES];
  pthread_mutex_t lock; /* for the set-up */
  atomic_bool ready;
  bool shared; /* all jobs take the first lane */
  bool for_libuv;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_all(void) {
  pthread_mutex_lock(&pool.lock);
  for (int i = 0; i < POOL_LANES; i++) pthread_mutex_lock(&pool.lanes[i].lock);
}

static void unlock_all(void) {
  for (int i = 0; i < POOL_LANES; i++) pthread_mutex_unlock(&pool.lanes[i].lock);
  pthread_mutex_unlock(&pool.lock);
}

static void abandon_all(void) {
  unlock_all();
  for (int i = 0; i < POOL_LANES; i++) lane_abandon(&pool.lanes[i]);
  pool.ready = false;
}

/* UV_THREADPOOL_SIZE is read as libuv reads it, and as late: Node programs set it in their code. */
static void set_up(const rondo_loop *loop) {
  static bool follows_forks;
  pthread_mutex_lock(&pool.lock);
  if (!pool.ready) {
    const char *size = getenv("UV_THREADPOOL_SIZE");
    unsigned long threads = size ? (unsigned long)strtol(size, NULL, 10) : THREADS_PER_LANE;
    threads = threads < 1 ? 1 : threads > MAX_SHARED_THREADS ? MAX_SHARED_THREADS : threads;
    pool.for_libuv = loop && loop->flags & RONDO_LOOP_LIBUV_RULES;
    const char *name = pool.for_libuv ? "libuv-worker" : "rondo-worker";
    pool.shared = size != NULL;
    for (int i = 0; i < POOL_LANES; i++)
      lane_init(&pool.lanes[i], (unsigned)threads, (unsigned)(size ? (threads + 1) / 2 : threads),
                name);
    if (!follows_forks) follows_forks = pthread_atfork(lock_all, unlock_all, abandon_all) == 0;
    atomic_store_explicit(&pool.ready, true, memory_order_release);
  }
  pthread_mutex_unlock(&pool.lock);
}

static void need_pool(const rondo_loop *loop) {
  if (!atomic_load_explicit(&pool.ready, memory_order_acquire)) set_up(loop);
}

static lane *lane_for(job_lane lane) {
  if (pool.shared || lane == LANE_CPU) return &pool.lanes[CPU];
  return &pool.lanes[lane == LANE_LOOKUP ? LOOKUPS : FILES];
}

static void accept_job(rondo_loop *loop, job_lane lane) {
  loop->results.owed[lane]++;
  operation_begin(loop);
}

int job_submit(rondo_job *job) { return lane_submit(lane_for(job->lane), job); }

unsigned job_threads_per_lane(void) { return pool.lanes[CPU].thread_limit; }

int job_start(rondo_loop *loop, rondo_job *job, job_lane lane, rondo_kind kind, rondo_fn work,
              rondo_status_fn done) {
  need_pool(loop);
  *job = (rondo_job){.loop = loop,
                     .work = work,
                     .done = done,
                     .from = origin_here(loop, kind),
                     .lane = (uint8_t)lane,
                     .kind = (uint8_t)kind};
  int error = scheduled(loop) && schedule_take_job(loop, job) ? 0 : job_submit(job);
  if (error) {
    origin_cancel(loop, job->from);
    return error;
  }
  accept_job(loop, lane);
  loop->metrics.jobs_pooled++;
  loop->metrics.files_pooled += kind == RONDO_KIND_FILE;
  return 0;
}

/* A job that ran at once would overtake those in the pool that it must, or usually would, follow.
 */
bool job_may_run_inline(rondo_loop *loop) {
  const size_t *owed = loop->results.owed;
  if (loop->flags & RONDO_LOOP_NO_INLINE_FILES || loop_runs_elsewhere(loop)) return false;
  if (owed[LANE_FILE_WRITE] || owed[LANE_INLINE] + owed[LANE_FILE_READ] >= MAX_INLINE_IN_FLIGHT)
    return false;
  bool pool_idle = !owed[LANE_CPU] && !owed[LANE_FILE_READ] && !owed[LANE_LOOKUP];
  return pool_idle || !pool.shared;
}

void job_finish_inline(rondo_loop *loop, rondo_job *job, rondo_kind kind, rondo_status_fn done) {
  *job = (rondo_job){.loop = loop,
                     .done = done,
                     .from = origin_here(loop, kind),
                     .lane = LANE_INLINE,
                     .kind = (uint8_t)kind};
  list_append(&loop->results.fresh, &job->link);
  accept_job(loop, LANE_INLINE);
  loop->metrics.jobs_inline++;
  /* An embedder may be waiting already, as it would for the pool. */
  if (loop->poller.backend.exposed) inbox_post(&loop->inbox, INBOX_RESULTS);
}

size_t rondo_job_size(void) { return sizeof(rondo_job); }

int rondo_job_start(rondo_loop *loop, rondo_job *job, rondo_fn work, rondo_status_fn done) {
  int error = job && work && done ? loop_check(loop) : -EINVAL;
  return error ? error : job_start(loop, job, LANE_CPU, RONDO_KIND_WORK, work, done);
}

int rondo_job_cancel(rondo_job *job) {
  if (!job || !job->loop) return -EINVAL;
  if (in_world() && schedule_cancel_job(job)) return 0;
  return job->lane == LANE_INLINE ? -EBUSY : lane_cancel(lane_for(job->lane), job);
}

void rondo_pool_shutdown(void) {
  if (!pool.ready) return;
  if (in_world()) schedule_before_exit();
  /* libuv finishes the work that is queued, and in Node 26 that may be a whole fs.writeFile. */
  queued_work work = pool.shared ? WORK_DONE_BY_CALLER : WORK_LEFT_TO_THREADS;
  for (int i = 0; i < POOL_LANES; i++)
    lane_close(&pool.lanes[i], pool.for_libuv && i == CPU ? work : WORK_DROPPED);
}

static void shut_down_last(int status, void *unused) {
  (void)status, (void)unused;
  rondo_pool_shutdown();
}

/* The layer is preloaded, so this runs before the destructors of the libraries that use libuv, and
 * they may still need the pool. A function that on_exit gets now runs after all of them; by
 * then, though, the process has left its schedule. */
__attribute__((destructor)) static void shut_down_at_exit(void) {
  if (!pool.ready) return;
  if (!pool.for_libuv || in_world() || on_exit(shut_down_last, NULL)) rondo_pool_shutdown();
}
