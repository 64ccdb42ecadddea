/* What a loop in a world keeps: the events that it could deliver, and what names them. */
#ifndef SCHEDULE_SCHEDULER_H
#define SCHEDULE_SCHEDULER_H

#include "schedule/baton.h"
#include "schedule/hooks.h"
#include "schedule/strategy.h"

/* Each has its own count within a source, so that one more of a kind renames no other. */
typedef enum key_class {
  KEY_JOB,
  KEY_TCP,
  KEY_DESCRIPTOR,
  KEY_CHILD,
  KEY_WAKEUP,
  KEY_STALL,
  KEY_LATE,
  KEY_TICK,
  KEY_PAUSE,
  KEY_CLASSES
} key_class;

/* Whatever runs callbacks: an operation, a descriptor, or a phase. An operation's key is made of
 * its source's and of its ordinal there. */
typedef struct source {
  uint32_t key, parent, age, place;
  priority priority;
  uint32_t counts[KEY_CLASSES];
} source;

/* An event that could be delivered. It lies in the job, channel or child that it is about. */
typedef struct offer {
  list link; /* in the scheduler's offers, oldest first */
  source source;
  uint32_t key; /* of the choice */
  uint8_t type, kind, action, flags;
  uint32_t waits;
  uint64_t waited_at; /* the world's steps when it last waited, plus 1 */
  rondo_time limit;
  bool ripe;  /* it was there when this poll began */
  bool fresh; /* a result that no poll has seen yet */
} offer;

typedef struct scheduler {
  observer observer;
  rondo_loop *loop;
  const actor *actor; /* of the thread that last ran it */
  bool chooses;       /* or else it keeps the usual order */
  bool ran, has_spawned, owns_world;
  bool expects_helper; /* a thread without a loop may have been given work */
  uint32_t key, age;
  source phases[RONDO_PHASE_CLOSE + 1];
  source *source;     /* of the callback that is running */
  bool chain_is_open; /* it is a job's, and has not begun the next operation yet */
  uint32_t place;     /* of the next operation */
  unsigned clock_reads, ticks, file_calls; /* in this callback */
  unsigned idle_polls;
  uint64_t polls;
  list offers;

  list jobs; /* oldest first */
  const rondo_file_op *next_file;
  bool is_starting; /* a job runs on this thread */
  unsigned unstarted_jobs, jobs_outside, jobs_computing, pool_size;
  struct channel **channels; /* by descriptor */
  size_t channel_capacity;
  list all_channels;
  list children;
  offer wakeups;
} scheduler;

/* The loop's, if this thread is to run it by the schedule. */
scheduler *scheduler_of(rondo_loop *loop);

static inline bool scheduler_chooses(const scheduler *self) {
  return self->chooses && !self->actor->launcher;
}

uint32_t scheduler_next_key(scheduler *self, key_class class);

/* Names an operation that the running callback begins. */
void scheduler_begin(scheduler *self, offer *offer, key_class class, rondo_kind kind);

/* Callbacks belong to `source` until the next call. NULL stands for the phase. */
void scheduler_enter(scheduler *self, source *source);

/* A choice of yes or no, here and now. */
bool scheduler_flip(scheduler *self, uint32_t key, rondo_choice_type type, rondo_time amount);

/* These are about the loop that this thread last ran, if any. */
scheduler *scheduler_of_thread(void);
void scheduler_before_blocking(void);
void scheduler_before_reading_clock(void);

/* round.c */
void offer_add(scheduler *self, offer *offer, rondo_choice_type type, uint32_t key);
void offer_wait(scheduler *self, offer *offer);
void offer_log(scheduler *self, const offer *offer, bool has_next);
bool rounds_run(scheduler *self, bool busy, bool forced);
rondo_time offers_limit(const scheduler *self);

/* The next timer of any actor but a launcher. */
rondo_time scheduler_next_deadline(const scheduler *self);

/* jobs.c */
void jobs_collect(scheduler *self);
void jobs_finish_computing(scheduler *self);
void jobs_hold_fresh(scheduler *self, bool busy);
bool job_is_eligible(const scheduler *self, const offer *offer);
void job_deliver(scheduler *self, offer *offer);
void jobs_start_all(scheduler *self);
void jobs_destroy(scheduler *self);

/* file_dates.c: says that files may change now. */
void file_dates_note_change(void);

/* channels.c */
void channels_enrol(scheduler *self);
bool channel_offer(scheduler *self, watcher *watcher, unsigned events);
void channels_withdraw_unready(scheduler *self);
bool channel_is_eligible(const scheduler *self, const offer *offer);
void channel_deliver(scheduler *self, offer *offer);
bool channels_reach_outside(scheduler *self);
void channels_destroy(scheduler *self);

/* children.c */
void children_gather(scheduler *self);
void child_deliver(scheduler *self, offer *offer);
void children_destroy(scheduler *self);

#endif
