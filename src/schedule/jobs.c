/* Jobs under a schedule. A job has two events, its start and its result, and each is held until it
 * is chosen. The loop's thread waits while the job runs, so its effect has one place in the order.
 *
 *   UNSTARTED -> RUNNING -> DONE
 *                   |-> BLOCKED -> DONE     it waits for something, and ends when it will
 *                   `-> COMPUTING -> DONE   it has ended, but took long: near timers come first
 *
 * A running job may stop between two of its steps, which is a third kind of event (job_steps.h).
 * Only the events of the oldest jobs are held. The others are parked until this window reaches
 * them, so that a choice costs no more with thousands in flight.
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
#include "schedule/job_steps.h"
#include "schedule/requests.h"
#include "schedule/scheduler.h"
#include "schedule/thread_scan.h"

enum { RESULT_SALT = 1, EARLY_SALT, DURATION_SALT, STEP_SALT };
enum { WINDOW = 64 }; /* beyond the pool's threads */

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
  bool is_parked;
  unsigned steps;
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
  steps_before_file(op);
  /* A synchronous call that blocks, or is made again and again, may be waiting for a job. */
  scheduler *self = scheduler_of_thread();
  if (self && (self->unstarted_jobs || self->has_stopped_job) && !self->runs_job &&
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
  if (held->is_parked) list_remove(&held->event.link);
  held->event.flags = 0;
  set_state(self, held, DONE);
}

static held_job *find(const scheduler *self, const rondo_job *job) {
  if (self->awaited_job && self->awaited_job->job == job) return self->awaited_job;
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

static bool window_has_room(const scheduler *self) {
  return !format_from(2) || self->window_jobs < WINDOW + pool_size() + self->blocked_jobs;
}

static void move_window(scheduler *self) {
  while (self->parked_jobs && window_has_room(self)) {
    held_job *next = job_at(self->parked_jobs);
    self->parked_jobs = next->event.peers.next == &self->jobs ? NULL : next->event.peers.next;
    self->window_jobs++;
    next->is_parked = false;
    if (next->state != BLOCKED) list_append(&self->held, &next->event.link);
  }
}

void jobs_hold(scheduler *self) {
  hold_finished(self);
  move_window(self);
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

/* Gives whether the job stays stopped. */
static bool choose_at_step(scheduler *self, held_job *held) {
  held_event *event = &held->event;
  event->type = RONDO_CHOICE_STEP;
  event->key = mix(event->source.key, STEP_SALT + held->steps++);
  event->waits = event->flags = 0;
  rondo_choice step = choice_about(self, event, event->type, event->key);
  if (!scheduler_chooses(self) || !choice_make(&step, 1)) {
    event_log(self, event, RONDO_CHOICE_HAS_NEXT);
    steps_resume(held->job);
    return false;
  }
  rondo_time hold_until = event->hold_until;
  event_hold(self, event, event->type, event->key);
  event->hold_until = hold_until;
  event_wait(self, event);
  return self->has_stopped_job = true;
}

/* Gives up on one that blocks, or takes very long. */
static void await_end(scheduler *self, held_job *held) {
  busy_meter busy = {0};
  self->awaited_job = held;
  for (unsigned idle_scans = 0; held->state == RUNNING; hold_finished(self)) {
    if (steps_has_stopped(held->job) && choose_at_step(self, held)) break;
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
  self->awaited_job = NULL;
  steps_watch(NULL);
  if (held->state == BLOCKED) steps_resume(held->job);
}

static bool is_stopped(const held_job *held) {
  return held->state == RUNNING && held->event.type == RONDO_CHOICE_STEP;
}

static void resume(scheduler *self, held_job *held, bool may_stop) {
  int saved = errno;
  list_remove(&held->event.link);
  self->has_stopped_job = false;
  if (may_stop) steps_watch(held->job);
  steps_resume(held->job);
  await_end(self, held);
  errno = saved;
}

static void start(scheduler *self, held_job *held, bool may_stop) {
  assert(held->state == UNSTARTED);
  int saved = errno;
  list_remove(&held->event.link);
  set_state(self, held, RUNNING);
  rondo_time cpu = held->job->kind == RONDO_KIND_WORK ? cpu_time() : 0;
  if (!held->cannot_block && may_stop) steps_watch(held->job);
  if (!held->cannot_block && pool_submit(held->job) == 0) {
    await_end(self, held);
    if (cpu && held->state == DONE && !held->is_parked) give_duration(self, held, cpu_time() - cpu);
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
  if (event->type == RONDO_CHOICE_STEP || (starts && self->unstarted_jobs <= threads)) return true;
  if (starts && event->peers.next == &self->jobs) return false;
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
  held->is_parked = self->parked_jobs || !window_has_room(self);
  self->window_jobs += !held->is_parked;
  if (held->is_parked) list_remove(&event->link);
  if (held->is_parked && !self->parked_jobs) self->parked_jobs = &event->peers;
  bool only_reads = !op || !changes_files(op);
  event->action = op ? (uint8_t)op->action : 0;
  event->flags = only_reads && job->kind != RONDO_KIND_WORK ? RONDO_CHOICE_ONLY_READS : 0;

  if (!job_may_go(self, event)) return true;
  if (scheduler_chooses(self) && puts_off(self, held, only_reads)) {
    event_wait(self, event);
  } else {
    event_log(self, event, RONDO_CHOICE_HAS_NEXT);
    start(self, held, !held->is_parked);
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
  if (event->type != RONDO_CHOICE_RESULT) {
    (is_stopped(held) ? resume : start)(self, held, true);
    /* Until a callback has run, this poll might as well have gathered later. */
    if (!self->poll.called_back) event->gathered = true;
    review_computing(self);
    return;
  }
  self->computing_jobs -= held->state == COMPUTING;
  list_remove(&event->peers);
  self->window_jobs--;
  move_window(self);
  self->chain_is_open = true;
  next->type = POLL_RESULT;
  next->job = held->job;
}

void jobs_start_all(void) {
  scheduler *self = scheduler_of_thread();
  if (self) requests_flush(self);
  if (!self || !(self->unstarted_jobs || self->has_stopped_job)) return;
  LIST_EACH (node, &self->jobs) {
    held_job *each = job_at(node);
    if (each->state != UNSTARTED && !is_stopped(each)) continue;
    event_log(self, &each->event, 0);
    (is_stopped(each) ? resume : start)(self, each, false);
  }
}
