/* How the pool works.
 *
 * Each job belongs to a lane: files, CPU work or lookups. A lane admits four jobs at a time to the
 * `ready` queue, in the order of their calls, and keeps the others waiting. So slow jobs of one
 * lane hold up no other. With UV_THREADPOOL_SIZE only the lookups are limited, as in libuv. A libuv
 * program may count on earlier file jobs having begun, so there every job first passes through the
 * files' queue.
 *
 * Any worker takes any ready job. The first use starts as many workers as libuv would. More are
 * started when several lanes are busy at once. If threads are scarce, the lanes share those that
 * there are.
 *
 * A worker is running a job, searching for one, or asleep. Whenever a job is ready, one worker is
 * searching or on its way. When it takes the job it wakes the next, if more are ready. So a job
 * never waits for one that blocks, and a burst of short jobs does not wake every worker.
 *
 * `pool.lock` guards everything here but a worker's `spinner`, which is its own. The atomic fields
 * are also read without the lock. */
#include "pool/pool.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "loop/loop.h"
#include "os/monotonic.h"
#include "os/spin.h"
#include "os/task_limit.h"
#include "os/thread.h"

enum {
  DEFAULT_SIZE = 4,
  MAX_SIZE = 1024,
  /* Under a lower limit on threads and processes, the program may need all that libuv leaves. */
  AMPLE_TASKS = 1024,
  /* At exit, a job that changes nothing counts as stuck once no job has ended for this long. */
  STUCK_NS = 100000000,
};

enum { FILES, CPU, LOOKUPS, LANES };

typedef struct lane {
  list waiting;
  atomic_uint admitted; /* ready or running; whoever reads 0 without the lock sees their effects */
  unsigned limit;
} lane;

typedef struct worker {
  list link, sleeping;
  pthread_cond_t woken;
  rondo_job *job;
  job_class job_class;
  _Atomic(const char *) opening; /* see pool_open */
  spinner spinner;
} worker;

static struct {
  pthread_mutex_t lock;
  list ready;
  atomic_bool has_ready; /* a hint for the worker that spins; it then takes the lock */
  lane lanes[LANES];
  list workers;
  list sleepers; /* woken in turn, as in libuv, so that each thread gets jobs */
  unsigned size, threads, max_threads, searching;
  atomic_bool started;
  bool for_libuv;
  atomic_bool closed;       /* it takes no new jobs, and posts no results */
  size_t changes;           /* jobs of JOB_FILE_CHANGE that have not begun */
  pthread_cond_t job_ended; /* signalled only once it is closed */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local worker *this_worker;

static lane *lane_of(job_class class) {
  assert(class != JOB_INLINE);
  return &pool.lanes[class == JOB_CPU ? CPU : class == JOB_LOOKUP ? LOOKUPS : FILES];
}

/* Queues */

static void note_ready(void) {
  atomic_store_explicit(&pool.has_ready, !list_empty(&pool.ready), memory_order_relaxed);
}

static void admit(lane *from) {
  while (from->admitted < from->limit && !list_empty(&from->waiting)) {
    rondo_job *job = CONTAINER_OF(list_shift(&from->waiting), rondo_job, link);
    lane *own = lane_of(job->class);
    if (own != from && (own->admitted == own->limit || !list_empty(&own->waiting))) {
      list_append(&own->waiting, &job->link);
      continue;
    }
    job->state = JOB_READY;
    list_append(&pool.ready, &job->link);
    own->admitted++;
  }
  note_ready();
}

static void release_place(lane *lane) {
  assert(lane->admitted > 0);
  lane->admitted--;
  admit(lane);
}

/* Takes a job off its queue. If it was ready, it keeps its place in its lane. */
static void dequeue(rondo_job *job) {
  assert(job->state != JOB_OUT_OF_QUEUE);
  list_remove(&job->link);
  job->state = JOB_OUT_OF_QUEUE;
  pool.changes -= job->class == JOB_FILE_CHANGE;
  note_ready();
}

static void withdraw(rondo_job *job) {
  bool has_place = job->state == JOB_READY;
  dequeue(job);
  if (has_place) release_place(lane_of(job->class));
}

/* Workers */

static void *serve(void *context);

static void start_worker(void) {
  worker *worker = calloc(1, sizeof *worker);
  if (!worker) return;
  worker->woken = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  list_init(&worker->sleeping);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  int error = pthread_create(&(pthread_t){0}, &attributes, serve, worker);
  pthread_attr_destroy(&attributes);
  if (error) {
    free(worker);
    return;
  }
  list_append(&pool.workers, &worker->link);
  pool.threads++;
  pool.searching++;
}

static void grow(void) {
  if (pool.threads >= pool.size && task_limit_is_below(AMPLE_TASKS))
    pool.max_threads = pool.threads;
  else
    start_worker();
}

/* Unlocks the pool, and gets a worker on its way if a ready job needs one. */
static void unlock_and_wake(void) {
  list *sleeper = NULL;
  if (!pool.searching && !list_empty(&pool.ready)) {
    sleeper = list_shift(&pool.sleepers);
    if (sleeper)
      pool.searching++;
    else if (pool.threads < pool.max_threads)
      grow();
  }
  pthread_mutex_unlock(&pool.lock);
  if (sleeper) pthread_cond_signal(&CONTAINER_OF(sleeper, worker, sleeping)->woken);
}

static void sleep_until_woken(worker *worker) {
  uint64_t start = monotonic_now();
  pool.searching--;
  list_append(&pool.sleepers, &worker->sleeping);
  while (list_linked(&worker->sleeping)) pthread_cond_wait(&worker->woken, &pool.lock);
  spin_note_sleep(&worker->spinner, monotonic_now() - start, true);
}

static bool job_is_ready(void *unused) {
  (void)unused;
  return atomic_load_explicit(&pool.has_ready, memory_order_relaxed);
}

/* Returns, with the lock held as on entry, once a job is ready. `untold` is a loop that has yet to
 * hear of the last result, or NULL. */
static void search(worker *worker, rondo_loop *untold) {
  for (; list_empty(&pool.ready); untold = NULL) {
    bool may_spin = pool.searching == 1;
    pthread_mutex_unlock(&pool.lock);
    result_announce(untold);
    bool arrived = may_spin &&
                   spin_until(&worker->spinner, &(spin_wait){job_is_ready, NULL, UINT64_MAX, true});
    pthread_mutex_lock(&pool.lock);
    if (!arrived && list_empty(&pool.ready)) sleep_until_woken(worker);
  }
  assert(pool.searching > 0);
}

static void *serve(void *context) {
  worker *worker = this_worker = context;
  pthread_mutex_lock(&pool.lock);
  pthread_setname_np(pthread_self(), pool.for_libuv ? "libuv-worker" : "rondo-worker");
  for (rondo_loop *untold = NULL;;) {
    if (list_empty(&pool.ready)) {
      search(worker, untold);
      untold = NULL;
    }
    rondo_job *job = worker->job = CONTAINER_OF(pool.ready.next, rondo_job, link);
    worker->job_class = job->class;
    dequeue(job);
    pool.searching--;
    unlock_and_wake();
    result_announce(untold);
    job->work(job);

    pthread_mutex_lock(&pool.lock);
    worker->job = NULL;
    pool.searching++;
    release_place(lane_of(worker->job_class));
    /* Once the pool is closed, the loop may be gone. */
    untold = pool.closed ? NULL : result_push(job);
    if (pool.closed) pthread_cond_broadcast(&pool.job_ended);
  }
  return NULL;
}

/* Start and fork */

static void lock(void) { pthread_mutex_lock(&pool.lock); }
static void unlock(void) { pthread_mutex_unlock(&pool.lock); }

static rondo_loop *push_cancelled(rondo_job *job) {
  job->state = JOB_OUT_OF_QUEUE;
  job->cancelled = true;
  return result_push(job);
}

/* The child of a fork has none of the threads, so it cancels every job, running or not. Reviving a
 * loop makes it look at its results, so nothing is announced. */
static void abandon(void) {
  for (list *node = pool.workers.next, *next; node != &pool.workers; node = next) {
    next = node->next;
    worker *gone = CONTAINER_OF(node, worker, link);
    if (gone == this_worker) continue;
    if (gone->job) push_cancelled(gone->job);
    free(gone);
  }
  for (int i = 0; i < LANES; i++) list_splice(&pool.ready, &pool.lanes[i].waiting);
  for (list *node; (node = list_shift(&pool.ready));)
    push_cancelled(CONTAINER_OF(node, rondo_job, link));
  pool.started = false;
  unlock();
}

/* UV_THREADPOOL_SIZE is read as libuv reads it, and as late: Node programs set it in their code. */
static void configure(void) {
  const char *given = getenv("UV_THREADPOOL_SIZE");
  unsigned long size = given ? (unsigned long)strtol(given, NULL, 10) : DEFAULT_SIZE;
  pool.size = size < 1 ? 1 : size > MAX_SIZE ? MAX_SIZE : (unsigned)size;
  pool.max_threads = given ? pool.size : LANES * pool.size;
  for (int i = 0; i < LANES; i++) {
    list_init(&pool.lanes[i].waiting);
    pool.lanes[i].admitted = 0;
    pool.lanes[i].limit = !given ? pool.size : i == LOOKUPS ? (pool.size + 1) / 2 : UINT_MAX;
  }
  list_init(&pool.ready);
  note_ready();
  list_init(&pool.workers);
  list_init(&pool.sleepers);
  pool.changes = pool.threads = pool.searching = 0;
  pool.closed = false;
  condition_init(&pool.job_ended);
}

void pool_start(const rondo_loop *loop) {
  static bool follows_forks;
  if (pool_is_started()) return;
  lock();
  if (!pool.started) {
    configure();
    pool.for_libuv = loop->flags & RONDO_LOOP_LIBUV_RULES;
    for (unsigned i = 0; i < pool.size; i++) start_worker();
    if (!follows_forks) follows_forks = pthread_atfork(lock, unlock, abandon) == 0;
    /* Publishes `size` and `for_libuv`, which are read without the lock. */
    atomic_store_explicit(&pool.started, true, memory_order_release);
  }
  unlock();
}

bool pool_is_started(void) { return atomic_load_explicit(&pool.started, memory_order_acquire); }
bool pool_serves_libuv(void) { return pool.for_libuv; }
unsigned pool_size(void) { return pool.size; }

/* Jobs */

int pool_submit(rondo_job *job) {
  assert(pool_is_started());
  lock();
  if (!pool.threads && !pool.closed) start_worker();
  int error = pool.closed ? -ESHUTDOWN : pool.threads ? 0 : -EAGAIN;
  if (!error) {
    job->state = JOB_BEHIND_LIMIT;
    pool.changes += job->class == JOB_FILE_CHANGE;
    bool follows_files = pool.for_libuv && !list_empty(&pool.lanes[FILES].waiting);
    lane *lane = follows_files ? &pool.lanes[FILES] : lane_of(job->class);
    list_append(&lane->waiting, &job->link);
    admit(lane);
  }
  unlock_and_wake();
  return error;
}

int pool_cancel(rondo_job *job) {
  lock();
  bool queued = job->state != JOB_OUT_OF_QUEUE;
  if (queued) withdraw(job);
  rondo_loop *untold = queued ? push_cancelled(job) : NULL;
  unlock_and_wake();
  result_announce(untold);
  return queued ? 0 : -EBUSY;
}

bool pool_has_file_jobs(void) { return pool.lanes[FILES].admitted > 0; }

/* The thread that exits reads the path under the lock. Each side stores before it loads, in one
 * total order: so either it does not see the path, or this thread sees `closed` and waits. */
int pool_open(const char *path, int flags, mode_t mode) {
  if (this_worker) this_worker->opening = path;
  int fd = open(path, flags, mode);
  if (fd < 0) fd = -errno;
  if (!this_worker) return fd;
  this_worker->opening = NULL;
  if (pool.closed) {
    lock();
    unlock();
  }
  return fd;
}

const rondo_job *pool_job_of_thread(void) { return this_worker ? this_worker->job : NULL; }

/* Exit */

/* Drops the queued jobs of the classes in `classes`, a set of bits. */
static void drop_queued(unsigned classes) {
  for (int i = 0; i <= LANES; i++) {
    list *queue = i < LANES ? &pool.lanes[i].waiting : &pool.ready;
    for (list *node = queue->next, *next; node != queue; node = next) {
      next = node->next;
      rondo_job *job = CONTAINER_OF(node, rondo_job, link);
      if (classes & 1U << job->class) withdraw(job);
    }
  }
}

static bool opens_special_file(const worker *worker) {
  const char *path = worker->opening;
  struct stat file;
  return path && stat(path, &file) == 0 && !S_ISREG(file.st_mode);
}

/* Whether a worker is changing a file or doing CPU work. One whose job has called exit cannot be
 * waited for. Once the pool has `stalled`, neither can one that opens a FIFO or a device. */
static bool is_awaited_job_running(bool stalled) {
  LIST_EACH (node, &pool.workers) {
    const worker *each = CONTAINER_OF(node, worker, link);
    if (!each->job || each == this_worker) continue;
    if (each->job_class == JOB_CPU) return true;
    if (each->job_class == JOB_FILE_CHANGE && !(stalled && opens_special_file(each))) return true;
  }
  return false;
}

/* The queued changes lie behind jobs that are stuck, so the next job gets a place and a worker. If
 * no thread can be had, exit goes on waiting, as it does on libuv. */
static void pass_stuck_job(void) {
  lane *files = &pool.lanes[FILES];
  files->limit += files->limit < UINT_MAX;
  admit(files);
  if (list_empty(&pool.sleepers) && !pool.searching) start_worker();
  unlock_and_wake();
  lock();
}

/* The reads ahead of a change are still made, since one may move the position that it writes at. */
void pool_close(void) {
  lock();
  if (!pool.closed) condition_init(&pool.job_ended);
  pool.closed = true;
  drop_queued(1U << JOB_CPU | 1U << JOB_LOOKUP);
  for (bool stalled = false; pool.changes || is_awaited_job_running(stalled);) {
    struct timespec until = timespec_of(monotonic_now() + STUCK_NS);
    stalled = pthread_cond_timedwait(&pool.job_ended, &pool.lock, &until);
    if (stalled && pool.changes && !is_awaited_job_running(true)) pass_stuck_job();
  }
  drop_queued(~0U);
  unlock();
}
