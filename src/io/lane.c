/* Every job must get a thread soon, even if all those before it block. So whenever jobs are queued
 * and a thread could be had, one is on its way: the lane is "attended".
 *
 * Jobs that take less time than a wake-up are best served by a single thread. When a worker sees
 * that it shares such a stream with another, it goes on standby: it sleeps, but looks in often
 * enough to take over if the other gets stuck, and so counts as attending. */
#include "io/lane.h"

#include <errno.h>
#include <stdlib.h>

#include "base/migration.h"
#include "base/monotonic.h"
#include "base/spin.h"
#include "loop/loop.h"

enum {
  STACK_SIZE = 8 << 20, /* as libuv's threads have */
  STANDBY_NS = 500000,
  TINY_JOB_NS = 2500,
  JOBS_PER_REVIEW = 64,
};

typedef struct worker {
  list link, sleeping;
  lane *lane;
  pthread_t thread;
  pthread_cond_t roused;
  rondo_job *job;
  job_lane job_lane; /* of `job` */
  spinner spinner;
  push_history finished;
  unsigned jobs_since_search;
  bool in_tiny_stream; /* as of the last review */
  unsigned jobs_since_review;
  uint64_t reviewed_at, taken_at_review;
} worker;

static void *serve(void *context);

void lane_init(lane *lane, unsigned threads, unsigned lookup_limit, const char *thread_name) {
  *lane = (struct lane){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                        .thread_limit = threads,
                        .lookup_limit = lookup_limit,
                        .thread_name = thread_name,
                        .job_ended = PTHREAD_COND_INITIALIZER};
  list_init(&lane->queue);
  list_init(&lane->slow);
  list_init(&lane->workers);
  list_init(&lane->sleepers);
}

/* Call after each change to the counts. A submitter pushes and then reads `attended`; we write that
 * and then look at `incoming`, so one of the two sees the other. */
static bool publish(lane *lane) {
  bool attended =
      lane->searching || (lane->standby && lane->awake) || (lane->awake == lane->thread_limit);
  if (atomic_load_explicit(&lane->attended, memory_order_relaxed) != attended)
    atomic_store(&lane->attended, attended);
  return attended;
}

static bool slow_job_may_start(const lane *lane) {
  return !list_empty(&lane->slow) && lane->lookups < lane->lookup_limit;
}

static bool has_jobs(lane *lane) {
  return !list_empty(&lane->queue) || slow_job_may_start(lane) || atomic_load(&lane->incoming);
}

static bool is_halted(const lane *lane) { return lane->closed && !lane->draining; }

static bool start_worker(lane *lane) {
  worker *worker = calloc(1, sizeof *worker);
  if (!worker) return false;
  worker->lane = lane;
  worker->roused = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  list_init(&worker->sleeping);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  int error = pthread_create(&worker->thread, &attributes, serve, worker);
  pthread_attr_destroy(&attributes);
  if (error) {
    free(worker);
    return false;
  }
  list_append(&lane->workers, &worker->link);
  lane->threads++;
  return true;
}

/* Gets a thread on its way if one is needed. The caller wakes the worker that this gives, after it
 * has unlocked the lane. */
static worker *attend(lane *lane) {
  if (publish(lane) || !has_jobs(lane) || is_halted(lane)) return NULL;
  /* A lane gets all of its threads within its first jobs, as libuv's pool has them from the first.
   * A later burst then does not depend on being able to start one. */
  bool started = lane->threads < lane->thread_limit && start_worker(lane);
  list *sleeper = started ? NULL : list_shift(&lane->sleepers);
  if (!started && !sleeper) return NULL;
  lane->awake++;
  lane->searching++;
  publish(lane);
  return sleeper ? CONTAINER_OF(sleeper, worker, sleeping) : NULL;
}

static void unlock_and_wake(lane *lane, worker *roused) {
  pthread_mutex_unlock(&lane->lock);
  if (roused) pthread_cond_signal(&roused->roused);
}

static rondo_job *take(lane *lane) {
  if (is_halted(lane)) return NULL;
  list *node = slow_job_may_start(lane) ? list_shift(&lane->slow) : NULL;
  while (!node) {
    if (list_empty(&lane->queue) && atomic_load(&lane->incoming))
      stack_take_all(&lane->incoming, &lane->queue);
    node = list_shift(&lane->queue);
    if (!node) return NULL;
    bool is_lookup = CONTAINER_OF(node, rondo_job, link)->lane == LANE_LOOKUP;
    if (is_lookup && lane->lookups >= lane->lookup_limit) {
      list_append(&lane->slow, node);
      node = NULL;
    }
  }
  rondo_job *job = CONTAINER_OF(node, rondo_job, link);
  job->queued = false;
  lane->lookups += job->lane == LANE_LOOKUP;
  lane->taken++;
  return job;
}

static bool stream_is_tiny(uint64_t jobs, uint64_t nanoseconds) {
  return jobs * TINY_JOB_NS > nanoseconds;
}

/* Whether this worker has lately shared a stream of tiny jobs with another that is still awake. */
static bool is_redundant(worker *worker) {
  if (++worker->jobs_since_review < JOBS_PER_REVIEW) return false;
  lane *lane = worker->lane;
  uint64_t now = monotonic_now(), jobs = lane->taken - worker->taken_at_review;
  worker->in_tiny_stream = stream_is_tiny(jobs, now - worker->reviewed_at);
  bool shared = lane->awake > 1 && jobs > JOBS_PER_REVIEW + JOBS_PER_REVIEW / 8;
  worker->jobs_since_review = 0;
  worker->reviewed_at = now;
  worker->taken_at_review = lane->taken;
  return shared && worker->in_tiny_stream;
}

/* Each look at `incoming` takes that cache line from the loop, which costs it more than a tiny job
 * does. So between two batches of those, a worker lets the next one grow. */
static bool is_between_batches(const worker *worker) {
  return worker->in_tiny_stream && worker->jobs_since_search > 1 &&
         list_empty(&worker->lane->queue);
}

/* Sleeps until roused, or until the others no longer keep up a stream of tiny jobs. */
static void stand_by(worker *worker) {
  lane *lane = worker->lane;
  for (bool tiny = true; tiny && list_linked(&worker->sleeping);) {
    uint64_t start = monotonic_now(), taken = lane->taken;
    struct timespec until = timespec_of(start + STANDBY_NS);
    pthread_cond_clockwait(&worker->roused, &lane->lock, CLOCK_MONOTONIC, &until);
    tiny = stream_is_tiny(lane->taken - taken, STANDBY_NS);
  }
  lane->standby = false;
}

/* Takes a worker from searching, through a sleep, to searching. */
static void rest(worker *worker, bool redundant) {
  lane *lane = worker->lane;
  /* The others may have gone to sleep since the review. With one awake, it is sure to stand by. */
  bool on_standby = redundant && !lane->standby && lane->awake > 1;
  lane->standby |= on_standby;
  lane->awake--;
  lane->searching--;
  if (publish(lane) || !has_jobs(lane) || is_halted(lane)) {
    uint64_t start = monotonic_now();
    if (on_standby) {
      list_append(&lane->sleepers, &worker->sleeping);
      stand_by(worker);
    } else {
      list_prepend(&lane->sleepers, &worker->sleeping);
      while (list_linked(&worker->sleeping)) pthread_cond_wait(&worker->roused, &lane->lock);
      spin_note_sleep(&worker->spinner, monotonic_now() - start, true);
    }
    if (!list_linked(&worker->sleeping)) return; /* Whoever roused us has counted us. */
    list_remove(&worker->sleeping);
  }
  lane->awake++;
  lane->searching++;
}

static bool job_arrived(void *context) {
  return atomic_load_explicit(&((lane *)context)->incoming, memory_order_relaxed);
}

/* Other work may be long, and would take the CPU from the loop. */
static void announce(const worker *worker, rondo_loop *untold) {
  int cpu = result_announce(untold);
  if (cpu >= 0 && worker->job_lane == LANE_FILE_READ) migrate_to(cpu);
}

/* With the lock held, as on return. `untold` is a loop that has yet to hear of our last result. */
static rondo_job *search(worker *worker, rondo_loop *untold, bool redundant) {
  lane *lane = worker->lane;
  for (rondo_job *job = NULL;; untold = NULL, redundant = false) {
    publish(lane);
    bool may_spin = lane->searching == 1 && !redundant && !lane->closed &&
                    (is_between_batches(worker) || !has_jobs(lane));
    pthread_mutex_unlock(&lane->lock);
    announce(worker, untold);
    spin_wait wait = {job_arrived, lane, UINT64_MAX, .for_one = worker->jobs_since_search <= 1};
    bool arrived = may_spin && spin_until(&worker->spinner, &wait);
    worker->jobs_since_search = 0;
    pthread_mutex_lock(&lane->lock);
    if (!redundant) job = take(lane);
    if (!job && !arrived) {
      rest(worker, redundant);
      job = take(lane);
    }
    if (job) {
      lane->searching--;
      return job;
    }
  }
}

static void *serve(void *context) {
  worker *worker = context;
  lane *lane = worker->lane;
  pthread_setname_np(pthread_self(), lane->thread_name);
  pthread_mutex_lock(&lane->lock);
  rondo_loop *untold = NULL;
  for (rondo_job *job = search(worker, NULL, false);;) {
    worker->job = job;
    worker->job_lane = job->lane;
    unlock_and_wake(lane, attend(lane));
    announce(worker, untold);
    job->work(job);
    worker->jobs_since_search++;
    stack_prepare(&worker->finished, &job->link);

    pthread_mutex_lock(&lane->lock);
    worker->job = NULL;
    lane->lookups -= worker->job_lane == LANE_LOOKUP;
    /* After the rule for exit was applied, the loop may be gone. */
    untold = lane->closed ? NULL : result_push(job);
    if (lane->closed) pthread_cond_broadcast(&lane->job_ended);
    bool redundant = is_redundant(worker);
    job = redundant || is_between_batches(worker) ? NULL : take(lane);
    if (!job) {
      lane->searching++;
      job = search(worker, untold, redundant);
      untold = NULL;
    }
  }
  return NULL;
}

int lane_submit(lane *lane, rondo_job *job) {
  if (atomic_load_explicit(&lane->closed, memory_order_relaxed)) return -ESHUTDOWN;
  job->queued = true;
  stack_prepare(&job->loop->results.started, &job->link);
  stack_push(&lane->incoming, &job->link);
  if (atomic_load(&lane->attended)) return 0;
  pthread_mutex_lock(&lane->lock);
  worker *roused = attend(lane);
  bool unserved = lane->threads == 0;
  if (unserved) {
    stack_take_all(&lane->incoming, &lane->queue);
    list_remove(&job->link);
    job->queued = false;
  }
  unlock_and_wake(lane, roused);
  return unserved ? -EAGAIN : 0;
}

static rondo_loop *push_cancelled(rondo_job *job) {
  job->queued = false;
  job->cancelled = true;
  return result_push(job);
}

int lane_cancel(lane *lane, rondo_job *job) {
  pthread_mutex_lock(&lane->lock);
  bool queued = job->queued;
  rondo_loop *untold = NULL;
  if (queued) {
    stack_take_all(&lane->incoming, &lane->queue);
    list_remove(&job->link);
    untold = push_cancelled(job);
  }
  pthread_mutex_unlock(&lane->lock);
  result_announce(untold);
  return queued ? 0 : -EBUSY;
}

/* A job that calls exit cannot be waited for. */
static bool exit_must_wait(lane *lane) {
  LIST_EACH (node, &lane->workers) {
    worker *other = CONTAINER_OF(node, worker, link);
    if (other->job && (other->job_lane == LANE_CPU || other->job_lane == LANE_FILE_WRITE) &&
        !pthread_equal(other->thread, pthread_self()))
      return true;
  }
  return false;
}

void lane_close(lane *lane, queued_work work) {
  pthread_mutex_lock(&lane->lock);
  lane->closed = true;
  lane->draining = work == WORK_LEFT_TO_THREADS;
  while (exit_must_wait(lane) || (lane->draining && has_jobs(lane)))
    pthread_cond_wait(&lane->job_ended, &lane->lock);
  lane->draining = false;
  /* The threads may all be stuck in reads, so the changes that are still queued are made here. */
  stack_take_all(&lane->incoming, &lane->queue);
  for (list *node; (node = list_shift(&lane->queue));) {
    rondo_job *job = CONTAINER_OF(node, rondo_job, link);
    job->queued = false;
    if (job->lane == LANE_FILE_WRITE || (job->lane == LANE_CPU && work != WORK_DROPPED))
      job->work(job);
  }
  pthread_mutex_unlock(&lane->lock);
}

/* Reviving a loop makes it look at its results, so nothing is announced. */
void lane_abandon(lane *lane) {
  for (list *node; (node = list_shift(&lane->workers));) {
    worker *gone = CONTAINER_OF(node, worker, link);
    if (pthread_equal(gone->thread, pthread_self())) continue;
    if (gone->job) push_cancelled(gone->job);
    free(gone);
  }
  list_splice(&lane->slow, &lane->queue);
  stack_take_all(&lane->incoming, &lane->slow);
  for (list *node; (node = list_shift(&lane->slow));)
    push_cancelled(CONTAINER_OF(node, rondo_job, link));
  lane_init(lane, lane->thread_limit, lane->lookup_limit, lane->thread_name);
}
