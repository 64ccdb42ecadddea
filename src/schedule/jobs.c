/* Jobs in a world. Each runs alone, at a chosen moment, and its result waits for another. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "io/file_action.h"
#include "loop/dispatch.h"
#include "os/monotonic.h"
#include "pool/job.h"
#include "pool/pool.h"
#include "schedule/census.h"
#include "schedule/hash.h"
#include "schedule/scheduler.h"

enum { RESULT_SALT = 1, EARLY_SALT, DURATION_SALT };

/* A machine may be this much faster than the one here. Each long job lengthens the token. */
enum { FASTER_MACHINE = 4, LEAST_DURATION_MS = 2, MAX_LONG_JOBS = 16 };
enum { CENSUS_AFTER_NS = 2000000, BLOCKED_CENSUSES = 3, MAX_FILE_CALLS = 1000 };

typedef enum job_state { JOB_WAITING, JOB_RUNNING, JOB_OUTSIDE, JOB_COMPUTING, JOB_DONE } job_state;

typedef struct held_job {
  offer offer;
  list link;
  rondo_job *job;
  job_state state;
  uint32_t milliseconds;
  rondo_time ends; /* at the earliest, if it is computing */
  bool cannot_block;
} held_job;

static bool changes_files(const rondo_file_op *op) {
  return file_op_changes(op) && !(op->action == RONDO_FILE_WRITE && op->fd <= 2);
}

void schedule_describe_file(rondo_loop *loop, const rondo_file_op *op) {
  loop->scheduler->next_file = op;
}

/* For ever, that is, or until the program does something. */
static bool may_block(const rondo_file_op *op) {
  struct stat file;
  switch (op->action) {
    case RONDO_FILE_READ:
    case RONDO_FILE_WRITE:
      return fstat(op->fd, &file) == 0 && !S_ISREG(file.st_mode);
    case RONDO_FILE_OPEN:
    case RONDO_FILE_READ_ALL:
      return stat(op->path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
    default:
      return op->action == RONDO_FILE_SEND || op->action == RONDO_FILE_COPY;
  }
}

/* A synchronous call that blocks, or is made again and again, may be waiting for a job. */
static void before_file_call(scheduler *self, const rondo_file_op *op) {
  if (!self || !self->unstarted_jobs || self->is_starting) return;
  bool is_output = op->action == RONDO_FILE_WRITE && op->fd <= 2;
  if (++self->file_calls > MAX_FILE_CALLS || (!is_output && may_block(op))) jobs_start_all(self);
}

void schedule_note_file(const rondo_file_op *op) {
  const actor *self = actor_self();
  if ((!self || !self->launcher) && changes_files(op)) world_mark(RONDO_WORLD_WROTE);
  before_file_call(scheduler_of_thread(), op);
  if (changes_files(op)) file_dates_note_change();
}

static void offer_result(scheduler *self, held_job *held) {
  rondo_time limit = held->offer.limit;
  offer_add(self, &held->offer, RONDO_CHOICE_RESULT, mix(held->offer.source.key, RESULT_SALT));
  if (held->state == JOB_OUTSIDE) self->jobs_outside--;
  if (held->state == JOB_COMPUTING) self->jobs_computing--;
  if (held->state < JOB_OUTSIDE) held->offer.limit = limit;
  held->offer.flags = 0;
  held->state = JOB_DONE;
}

static held_job *find(const scheduler *self, const rondo_job *job) {
  for (list *node = self->jobs.prev; node != &self->jobs; node = node->prev)
    if (CONTAINER_OF(node, held_job, link)->job == job) return CONTAINER_OF(node, held_job, link);
  return NULL;
}

void jobs_collect(scheduler *self) {
  rondo_loop *loop = self->loop;
  unsigned news = inbox_take(&loop->inbox);
  loop->poller.wakeups_due |= (news & INBOX_WAKEUPS) != 0;
  list ended;
  list_init(&ended);
  if (news & INBOX_RESULTS) stack_take_all(&loop->inbox.results, &ended);
  for (list *node; (node = list_shift(&ended));) {
    held_job *held = find(self, CONTAINER_OF(node, rondo_job, link));
    if (held)
      offer_result(self, held);
    else
      list_append(&loop->results.ready, node);
  }
}

static void log_duration(const held_job *held) {
  this_world->long_jobs++;
  world_mark(RONDO_WORLD_REAL_TIME);
  world_log((rondo_choice){.key = mix(held->offer.source.key, DURATION_SALT),
                           .value = held->milliseconds,
                           .type = RONDO_CHOICE_DURATION});
}

/* A long job's result is out of the offers while a timer is due before its end. */
void jobs_finish_computing(scheduler *self) {
  rondo_time deadline = timers_next(&self->loop->timers);
  for (list *node = self->jobs.next; self->jobs_computing && node != &self->jobs;
       node = node->next) {
    held_job *each = CONTAINER_OF(node, held_job, link);
    if (each->state != JOB_COMPUTING) continue;
    if (deadline <= each->ends) {
      if (list_linked(&each->offer.link)) log_duration(each);
      list_remove(&each->offer.link);
    } else if (list_linked(&each->offer.link)) {
      each->state = JOB_DONE;
      self->jobs_computing--;
    } else {
      offer_result(self, each);
    }
  }
}

static rondo_time cpu_time(void) {
  struct timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return (rondo_time)used.tv_sec * RONDO_SECOND + (rondo_time)used.tv_nsec;
}

/* No machine does a long computation before a near timer. A replay, which has a trail, takes the
 * duration from its schedule, since a measurement would differ. */
static void hold_for_timers(scheduler *self, held_job *held, rondo_time cpu) {
  uint32_t key = mix(held->offer.source.key, DURATION_SALT), milliseconds = 0;
  if (!strategy_decided(key, &milliseconds) && !this_world->schedule.length &&
      this_world->long_jobs < MAX_LONG_JOBS)
    for (uint32_t each = LEAST_DURATION_MS; each * RONDO_MILLISECOND <= cpu / FASTER_MACHINE;
         each *= 2)
      milliseconds = each;
  if (!milliseconds) return;
  held->ends = this_world->now + milliseconds * RONDO_MILLISECOND;
  held->milliseconds = milliseconds;
  held->state = JOB_COMPUTING;
  self->jobs_computing++;
}

/* Gives false if nothing has come for a while. */
static bool await_news(rondo_loop *loop) {
  eventfd_read(loop->inbox.fd, &(eventfd_t){0});
  struct timespec limit = timespec_of(CENSUS_AFTER_NS);
  return !inbox_sleep(&loop->inbox) ||
         ppoll(&(struct pollfd){loop->inbox.fd, POLLIN, 0}, 1, &limit, NULL) != 0;
}

/* One that blocks, or takes very long, is left to end when it will. */
static void await_end(scheduler *self, held_job *held) {
  patience patience = {0};
  for (unsigned blocked = 0; held->state == JOB_RUNNING; jobs_collect(self)) {
    this_world->turns++;
    if (await_news(self->loop)) continue;
    census threads = census_of_threads();
    blocked = threads.busy ? 0 : blocked + 1;
    if (blocked < BLOCKED_CENSUSES && !patience_is_over(&patience, threads.cpu, PATIENCE)) continue;
    held->state = JOB_OUTSIDE;
    self->jobs_outside++;
    world_mark(RONDO_WORLD_REAL_TIME);
  }
}

static void start(scheduler *self, held_job *held) {
  int saved = errno;
  list_remove(&held->offer.link);
  held->state = JOB_RUNNING;
  self->unstarted_jobs--;
  rondo_time cpu = held->job->kind == RONDO_KIND_WORK ? cpu_time() : 0;
  if (!held->cannot_block && pool_submit(held->job) == 0) {
    await_end(self, held);
    if (cpu && held->state == JOB_DONE) hold_for_timers(self, held, cpu_time() - cpu);
  } else {
    self->is_starting = true;
    held->job->work(held->job);
    self->is_starting = false;
    offer_result(self, held);
  }
  errno = saved;
}

/* A job cannot overtake as many others as the pool has threads. */
static bool is_within_reach(const scheduler *self, const held_job *held, bool to_start) {
  if (to_start && self->unstarted_jobs <= self->pool_size) return true;
  unsigned ahead = 0, unstarted = 0;
  LIST_EACH (node, &self->jobs) {
    const held_job *each = CONTAINER_OF(node, held_job, link);
    if (each == held) break;
    if (each->state == JOB_OUTSIDE) continue;
    unstarted += each->state == JOB_WAITING;
    if ((to_start ? unstarted : ++ahead) >= self->pool_size) return false;
  }
  return true;
}

bool job_is_eligible(const scheduler *self, const offer *offer) {
  return is_within_reach(self, (const held_job *)offer, offer->type == RONDO_CHOICE_START);
}

bool schedule_take_job(rondo_loop *loop, rondo_job *job) {
  const rondo_file_op *op = loop->scheduler->next_file;
  loop->scheduler->next_file = NULL;
  scheduler *self = scheduler_of(loop);
  held_job *held = self ? calloc(1, sizeof *held) : NULL;
  if (!held) return false;
  if (!self->pool_size) self->pool_size = pool_size();
  held->job = job;
  self->unstarted_jobs++;
  held->cannot_block = op && !may_block(op);
  list_append(&self->jobs, &held->link);
  offer *offer = &held->offer;
  scheduler_begin(self, offer, KEY_JOB, job->kind);
  offer_add(self, offer, RONDO_CHOICE_START, offer->source.key);
  bool only_reads = !op || !changes_files(op);
  offer->action = op ? (uint8_t)op->action : 0;
  offer->flags = only_reads && job->kind != RONDO_KIND_WORK ? RONDO_CHOICE_ONLY_READS : 0;
  offer->fresh = true;

  uint32_t defers = strategy_defers(offer->key, only_reads);
  strategy_decided(offer->key, &defers);
  if (!is_within_reach(self, held, true)) return true;
  if (defers && scheduler_chooses(self)) {
    offer_wait(self, offer);
    return true;
  }
  offer_log(self, offer, true);
  start(self, held);
  return true;
}

bool schedule_cancel_job(rondo_job *job) {
  scheduler *self = actor_self() ? scheduler_of(job->loop) : NULL;
  held_job *held = self ? find(self, job) : NULL;
  if (!held || held->state != JOB_WAITING) return false;
  job->cancelled = true;
  self->unstarted_jobs--;
  offer_result(self, held);
  return true;
}

/* A pool thread seldom answers before the immediates that were set along with its job have run. */
void jobs_hold_fresh(scheduler *self, bool busy) {
  for (list *node = self->jobs.prev; node != &self->jobs; node = node->prev) {
    offer *each = &CONTAINER_OF(node, held_job, link)->offer;
    if (!each->fresh) return;
    each->fresh = false;
    if (!busy || each->type != RONDO_CHOICE_RESULT || !list_linked(&each->link)) continue;
    rondo_choice early = {.key = mix(each->source.key, EARLY_SALT),
                          .source = each->source.key,
                          .place = each->source.place,
                          .type = RONDO_CHOICE_EARLY,
                          .kind = each->kind,
                          .action = each->action,
                          .actor = self->actor->key};
    each->ripe = scheduler_chooses(self) && strategy_flip(early, false);
  }
}

void job_deliver(scheduler *self, offer *offer) {
  held_job *held = (held_job *)offer;
  if (held->state == JOB_WAITING) {
    start(self, held);
    return;
  }
  list_remove(&held->link);
  self->jobs_computing -= held->state == JOB_COMPUTING;
  scheduler_enter(self, &offer->source);
  self->chain_is_open = true;
  result_run(self->loop, held->job);
  scheduler_enter(self, NULL);
  free(held);
}

void jobs_start_all(scheduler *self) {
  LIST_EACH (node, &self->jobs) {
    held_job *each = CONTAINER_OF(node, held_job, link);
    if (each->state != JOB_WAITING) continue;
    offer_log(self, &each->offer, false);
    start(self, each);
  }
}

void jobs_destroy(scheduler *self) {
  for (list *node; (node = list_shift(&self->jobs));) free(CONTAINER_OF(node, held_job, link));
}
