/* Jobs under a schedule. A job has two events, its start and its result, and each is held until it
 * is chosen. The loop's thread waits while the job runs, so its effect has one place in the order.
 *
 *   UNSTARTED -> RUNNING -> DONE
 *                   |-> BLOCKED -> DONE     it waits for something, and ends when it will
 *                   `-> COMPUTING -> DONE   it has ended, but took long: near timers come first
 *
 * The loop's thread owns all of this. A pool thread sees only the rondo_job. */
#include <assert.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/file_action.h"
#include "os/monotonic.h"
#include "pool/pool.h"
#include "schedule/hash.h"
#include "schedule/requests.h"
#include "schedule/scheduler.h"
#include "schedule/thread_scan.h"

enum { RESULT_SALT = 1, EARLY_SALT, DURATION_SALT };

/* A machine may be this much faster than the one here. Each long job lengthens the token. */
enum { FASTER_MACHINE = 4, LEAST_DURATION_MS = 2, MAX_LONG_JOBS = 16 };
enum { SCAN_AFTER_NS = 2000000, BLOCKED_SCANS = 3, MAX_FILE_CALLS = 1000 };

typedef enum held_state { UNSTARTED, RUNNING, BLOCKED, COMPUTING, DONE } held_state;

typedef struct held_job {
  held_event event;
  rondo_job *job;
  held_state state;
  uint32_t milliseconds; /* for which it computes */
  rondo_time ends;       /* and until when */
  bool cannot_block;     /* so the loop's thread may run it */
  bool is_fresh;         /* no poll has gathered since the call that began it */
} held_job;

static held_job *job_at(list *node) { return CONTAINER_OF(node, held_job, event.peers); }

static bool is_output(const rondo_file_op *op) {
  return op->action == RONDO_FILE_WRITE && op->fd <= 2;
}

static bool changes_files(const rondo_file_op *op) { return file_op_changes(op) && !is_output(op); }

/* For ever, that is, or until the program does something. */
static bool may_block(const rondo_file_op *op) {
  struct stat file;
  if (op->action == RONDO_FILE_READ || op->action == RONDO_FILE_WRITE)
    return fstat(op->fd, &file) == 0 && !S_ISREG(file.st_mode);
  if (op->action == RONDO_FILE_OPEN || op->action == RONDO_FILE_READ_ALL)
    return stat(op->path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
  return op->action == RONDO_FILE_SEND || op->action == RONDO_FILE_COPY;
}

void jobs_before_file(const rondo_file_op *op) {
  /* A synchronous call that blocks, or is made again and again, may be waiting for a job. */
  scheduler *self = scheduler_of_thread();
  if (self && self->unstarted_jobs && !self->runs_job &&
      (++self->file_calls > MAX_FILE_CALLS || (!is_output(op) && may_block(op))))
    jobs_start_all();
  if (!changes_files(op)) return;
  if (!this_actor || !this_actor->launcher) world_mark(RONDO_WORLD_WROTE);
  file_dates_note_change();
}

static void set_state(scheduler *self, held_job *held, held_state state) {
  assert(state > held->state || (held->state == DONE && state == COMPUTING));
  self->unstarted_jobs -= held->state == UNSTARTED;
  self->blocked_jobs += (state == BLOCKED) - (held->state == BLOCKED);
  self->computing_jobs += (state == COMPUTING) - (held->state == COMPUTING);
  held->state = state;
}

/* A start and a result that follows it at once share one delay. */
static void hold_result(scheduler *self, held_job *held) {
  rondo_time hold_until = held->event.hold_until;
  event_hold(self, &held->event, RONDO_CHOICE_RESULT, mix(held->event.source.key, RESULT_SALT));
  if (held->state <= RUNNING) held->event.hold_until = hold_until;
  held->event.flags = 0;
  set_state(self, held, DONE);
}

static held_job *find(const scheduler *self, const rondo_job *job) {
  for (list *node = self->jobs.prev; node != &self->jobs; node = node->prev)
    if (job_at(node)->job == job) return job_at(node);
  return NULL;
}

static void hold_finished(scheduler *self) {
  list *finished = &self->loop->results.ready;
  for (list *node = finished->next, *next; node != finished; node = next) {
    next = node->next;
    held_job *held = find(self, CONTAINER_OF(node, rondo_job, link));
    if (!held) continue;
    list_remove(node);
    hold_result(self, held);
  }
}

/* A long job's result is no event while a timer is due before its end. The log says so, for a
 * token to keep the duration, only if that happens. */
static void review_computing(scheduler *self) {
  if (!self->computing_jobs) return;
  rondo_time deadline = timers_next(&self->loop->timers);
  LIST_EACH (node, &self->jobs) {
    held_job *each = job_at(node);
    bool is_event = list_linked(&each->event.link);
    if (each->state != COMPUTING) continue;
    if (deadline > each->ends) {
      if (is_event)
        set_state(self, each, DONE);
      else
        hold_result(self, each);
    } else if (is_event) {
      list_remove(&each->event.link);
      this_world->long_jobs++;
      world_mark(RONDO_WORLD_REAL_TIME);
      world_log((rondo_choice){.key = mix(each->event.source.key, DURATION_SALT),
                               .value = each->milliseconds,
                               .type = RONDO_CHOICE_DURATION});
    }
  }
}

void jobs_hold(scheduler *self) {
  hold_finished(self);
  review_computing(self);
}

static rondo_time cpu_time(void) {
  struct timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return (rondo_time)used.tv_sec * RONDO_SECOND + (rondo_time)used.tv_nsec;
}

/* No machine does a long computation before a near timer. A replay, which has a trail, takes the
 * duration from its schedule, since a measurement would differ. */
static void give_duration(scheduler *self, held_job *held, rondo_time cpu) {
  if (!choice_decided(mix(held->event.source.key, DURATION_SALT), &held->milliseconds) &&
      !this_world->schedule.length && this_world->long_jobs < MAX_LONG_JOBS)
    for (uint32_t each = LEAST_DURATION_MS; each * RONDO_MILLISECOND <= cpu / FASTER_MACHINE;
         each *= 2)
      held->milliseconds = each;
  held->ends = this_world->now + held->milliseconds * RONDO_MILLISECOND;
  if (held->milliseconds) set_state(self, held, COMPUTING);
}

/* Gives false if nothing has come for a while. */
static bool await_inbox(rondo_loop *loop) {
  inbox_hush(&loop->inbox);
  struct timespec limit = timespec_of(SCAN_AFTER_NS);
  return !inbox_sleep(&loop->inbox) ||
         ppoll(&(struct pollfd){loop->inbox.fd, POLLIN, 0}, 1, &limit, NULL) != 0;
}

/* Gives up on one that blocks, or takes very long. */
static void await_end(scheduler *self, held_job *held) {
  busy_meter busy = {0};
  for (unsigned idle_scans = 0; held->state == RUNNING; hold_finished(self)) {
    this_world->turns++;
    if (!await_inbox(self->loop)) {
      thread_scan threads = scan_own_threads();
      idle_scans = threads.busy ? 0 : idle_scans + 1;
      if (idle_scans == BLOCKED_SCANS || busy_for(&busy, threads.cpu, BUSY_LIMIT))
        set_state(self, held, BLOCKED);
    }
    if (held->state == BLOCKED) world_mark(RONDO_WORLD_REAL_TIME);
    poll_read_inbox(self->loop);
  }
}

static void start(scheduler *self, held_job *held) {
  assert(held->state == UNSTARTED);
  int saved = errno;
  list_remove(&held->event.link);
  set_state(self, held, RUNNING);
  rondo_time cpu = held->job->kind == RONDO_KIND_WORK ? cpu_time() : 0;
  if (!held->cannot_block && pool_submit(held->job) == 0) {
    await_end(self, held);
    if (cpu && held->state == DONE) give_duration(self, held, cpu_time() - cpu);
  } else {
    self->runs_job = true;
    held->job->work(held->job);
    self->runs_job = false;
    hold_result(self, held);
  }
  errno = saved;
}

/* The pool takes jobs in order. With four threads, the fifth job cannot start before one of the
 * first four has, nor end before one of them. */
bool job_may_go(const scheduler *self, const held_event *event) {
  bool starts = event->type == RONDO_CHOICE_START;
  unsigned threads = pool_size(), ahead = 0;
  if (starts && self->unstarted_jobs <= threads) return true;
  for (list *node = self->jobs.next; node != &event->peers && ahead < threads; node = node->next)
    ahead += starts ? job_at(node)->state == UNSTARTED : job_at(node)->state != BLOCKED;
  return ahead < threads;
}

/* A write that is late, and a read that is early and so stale, are what programs least expect. So
 * the contrary strategy puts off the jobs that change something, and the table's do the others. */
static bool puts_off(const scheduler *self, const held_job *held, bool only_reads) {
  rondo_choice start = choice_about(self, &held->event, RONDO_CHOICE_START, held->event.key);
  rondo_strategy strategy = this_world->schedule.strategy;
  if (only_reads || strategy == RONDO_STRATEGY_RANDOM || choice_decided(start.key, &start.value))
    return choice_make(&start, 1);
  return strategy == RONDO_STRATEGY_CONTRARY;
}

bool jobs_take(rondo_loop *loop, rondo_job *job) {
  const rondo_file_op *op = loop->scheduler ? loop->scheduler->next_file : NULL;
  if (op) loop->scheduler->next_file = NULL;
  scheduler *self = scheduler_of(loop);
  held_job *held = self ? malloc(sizeof *held) : NULL;
  if (!held) return false;
  *held = (held_job){.job = job, .cannot_block = op && !may_block(op), .is_fresh = true};
  held_event *event = &held->event;
  scheduler_begin(self, event, KEY_JOB, job->kind);
  list_append(&self->jobs, &event->peers);
  self->unstarted_jobs++;
  event_hold(self, event, RONDO_CHOICE_START, event->source.key);
  bool only_reads = !op || !changes_files(op);
  event->action = op ? (uint8_t)op->action : 0;
  event->flags = only_reads && job->kind != RONDO_KIND_WORK ? RONDO_CHOICE_ONLY_READS : 0;

  if (!job_may_go(self, event)) return true;
  if (scheduler_chooses(self) && puts_off(self, held, only_reads)) {
    event_wait(self, event);
  } else {
    event_log(self, event, RONDO_CHOICE_HAS_NEXT);
    start(self, held);
  }
  return true;
}

bool jobs_cancel(rondo_job *job) {
  scheduler *self = this_actor ? scheduler_of(job->loop) : NULL;
  held_job *held = self ? find(self, job) : NULL;
  if (!held || held->state != UNSTARTED) return false;
  job->cancelled = true;
  hold_result(self, held);
  return true;
}

/* A pool thread seldom answers before the immediates that were set along with its job have run. */
void jobs_keep_fresh_back(scheduler *self) {
  for (list *node = self->jobs.prev; node != &self->jobs && job_at(node)->is_fresh;
       node = node->prev) {
    held_event *event = &job_at(node)->event;
    job_at(node)->is_fresh = false;
    if (!self->poll.has_other_work || event->type != RONDO_CHOICE_RESULT) continue;
    event->gathered = false;
    if (!list_linked(&event->link) || !scheduler_chooses(self)) continue;
    rondo_choice early =
        choice_about(self, event, RONDO_CHOICE_EARLY, mix(event->source.key, EARLY_SALT));
    event->gathered = choice_make(&early, 1);
    world_log(early);
  }
}

void job_release(scheduler *self, held_event *event, poll_event *next) {
  held_job *held = (held_job *)event;
  if (held->state == UNSTARTED) {
    start(self, held);
    /* Until a callback has run, this poll might as well have gathered later. */
    if (!self->poll.called_back) event->gathered = true;
    review_computing(self);
    return;
  }
  self->computing_jobs -= held->state == COMPUTING;
  list_remove(&event->peers);
  self->chain_is_open = true;
  next->type = POLL_RESULT;
  next->job = held->job;
}

void jobs_start_all(void) {
  scheduler *self = scheduler_of_thread();
  if (self) requests_flush(self);
  if (!self || !self->unstarted_jobs) return;
  LIST_EACH (node, &self->jobs) {
    if (job_at(node)->state != UNSTARTED) continue;
    event_log(self, &job_at(node)->event, 0);
    start(self, job_at(node));
  }
}
