/* The scheduler of one loop in a world. It is an observer, which follows the loop's callbacks so as
 * to name what they start, and it holds the events that poll has gathered until they are chosen.
 * The loop's thread owns all of it.
 *
 * A choice is named by a key, which must be the same in every run of the program. So a key is made
 * of the key of whatever runs the current callback and of a count within that, and never of an
 * address, a port, a time or a number of turns. The keys of the phases, from which all others come,
 * begin anew with each scope. */
#ifndef SCHEDULE_SCHEDULER_H
#define SCHEDULE_SCHEDULER_H

#include "io/schedule_hooks.h"
#include "loop/loop.h"
#include "loop/schedule_hooks.h"
#include "schedule/choice.h"
#include "schedule/permit.h"
#include "schedule/priority.h"

/* Each has its own count within a source, so that one more of a class renames no other. From
 * KEY_CHOICES on, there is a class for each type that choose_now takes. */
typedef enum key_class {
  KEY_JOB,
  KEY_TCP,
  KEY_DESCRIPTOR,
  KEY_CHILD,
  KEY_WAKEUP,
  KEY_CHOICES,
  KEY_CLASSES = KEY_CHOICES + MAX_CHOICE_TYPES - RONDO_CHOICE_STALL
} key_class;

/* Whatever runs callbacks: an operation, a descriptor, or a phase. The fields are as in
 * rondo_choice.
 */
typedef struct source {
  uint32_t key, parent, age, place;
  priority priority;
  uint32_t counts[KEY_CLASSES];
} source;

/* The sources that no other has begun: the phases, and these. */
enum {
  ROOT_SCOPE = RONDO_PHASE_CLOSE + 1, /* the rest of the callback that has set a scope */
  ROOT_INHERITED,                     /* names the descriptors of earlier scopes anew */
  ROOTS
};

/* An event that could be delivered. It is the first field of the job, descriptor or child that it
 * is about, and is used again for each event of that. */
typedef struct held_event {
  list link;  /* in the scheduler's `held`, oldest first */
  list peers; /* in its list of jobs, descriptors or children */
  source source;
  uint32_t key; /* of the choice of how long it waits */
  uint8_t type, kind, action, flags;
  uint32_t waits;
  uint64_t waited_at; /* the world's steps when it last waited, plus 1 */
  rondo_time hold_until;
  bool is_answer; /* of a server outside the world */
  bool gathered;  /* it was there when this poll gathered, and so may be part of it */
} held_event;

/* The state of the poll that is under way. */
typedef struct poll_state {
  bool active, may_wait;
  bool has_other_work; /* the loop would not wait, even if every held event did */
  bool must_deliver;   /* nothing else in the world can go first */
  bool called_back;
  bool left_descriptors; /* some that are ready are not held */
  poll_stage stage;
} poll_state;

/* The state of the wait for outside servers; see requests.c. The times are real. */
typedef struct answer_wait {
  unsigned awaited, busy_polls, halvings;
  rondo_time waited, gave_up;
} answer_wait;

typedef struct scheduler {
  observer observer;
  rondo_loop *loop;
  const actor *actor; /* of the thread that last ran it */
  bool chooses;       /* or else it keeps the usual order */
  bool counted;       /* in the world's `loops` */
  bool has_spawned, owns_world;
  bool expects_helper; /* a thread without a loop may have been given work */

  uint32_t age;    /* of the last operation */
  uint32_t scopes; /* how many it has set */
  source roots[ROOTS];
  source *source;     /* of the callback that is running */
  bool chain_is_open; /* that is a job's, and has not begun the next operation yet */
  uint32_t place;     /* of the next operation */
  unsigned clock_reads, ticks, file_calls, preemption_points; /* in this callback */
  bool writes_here;    /* `place` is that of the next write, and not of its connection */
  bool date_is_chosen; /* the next read of the date has had its choices */
  rondo_poll_fn before_poll;

  poll_state poll;
  unsigned idle_polls;
  uint64_t gatherings;
  list held;
  held_event wakeups;

  list jobs; /* oldest first */
  const rondo_file_op *next_file;
  struct held_job *awaited_job;
  bool runs_job; /* on this thread */
  bool has_stopped_job;
  list *parked_jobs; /* the first of those that wait for the window to reach them, or NULL */
  unsigned window_jobs, unstarted_jobs, blocked_jobs, computing_jobs;
  struct descriptor **by_fd;
  size_t fd_capacity;
  list descriptors;
  list servers;
  answer_wait answers;
  list children;
} scheduler;

/* Puts a new loop under the schedule, if the process has one or the loop asks for virtual time. */
int scheduler_attach(rondo_loop *loop);

/* The loop's, if this thread is to run it by the schedule. */
scheduler *scheduler_of(rondo_loop *loop);

/* That of the loop which this thread last ran, or NULL. */
scheduler *scheduler_of_thread(void);

static inline bool scheduler_chooses(const scheduler *self) {
  return self->chooses && !self->actor->launcher;
}

/* Names an operation that the running callback begins. */
void scheduler_begin(scheduler *self, held_event *event, key_class class, rondo_kind kind);

/* The key of the source's next choice of a type, from RONDO_CHOICE_STALL on. */
uint32_t source_next_key(source *parent, rondo_choice_type type);

/* Gives a source of an earlier scope the next name of this one. */
void scheduler_inherit(scheduler *self, source *inherited, key_class class);

/* Callbacks belong to `source` until the next call. NULL stands for the phase. */
void scheduler_enter(scheduler *self, source *source);

/* Makes and logs a choice that belongs to the running callback, and gives its value; or gives 0 if
 * the loop keeps the usual order. `length` is the time that the value 1 stands for, if any. A kind
 * that `stalls` has held the loop up on return. */
uint32_t choose_now(scheduler *self, rondo_choice_type type, rondo_time length);

/* An entry for the log, about the operation that the event belongs to. */
rondo_choice choice_about(const scheduler *self, const held_event *event, rondo_choice_type type,
                          uint32_t key);

/* hooks.c: plugs the scheduler into the layers below, or takes it out. */
void hooks_install(bool on);

/* waiting.c: the clock's side of a poll, and the choices about time. */
bool waiting_begin_poll(rondo_loop *loop, bool may_wait);
bool waiting_wait(rondo_loop *loop);
void waiting_before_timers(scheduler *self);
void waiting_before_clock_read(scheduler *self);

/* The next timer of any actor but a launcher. */
rondo_time waiting_next_deadline(const scheduler *self);

/* events.c: the choosing. */
bool events_hold(rondo_loop *loop);
bool events_choose(rondo_loop *loop, poll_event *event);
rondo_time events_hold_until(const scheduler *self);
void event_hold(scheduler *self, held_event *event, rondo_choice_type type, uint32_t key);
void event_wait(scheduler *self, held_event *event);
void event_log(scheduler *self, const held_event *event, unsigned flags);

/* Each of the next three files has these: X_hold takes its events out of what poll has gathered,
 * X_may_go says whether one could come next, and X_release turns it back into an event of poll's.
 */

/* jobs.c */
bool jobs_take(rondo_loop *loop, rondo_job *job);
bool jobs_cancel(rondo_job *job);
void jobs_hold(scheduler *self);
void jobs_keep_fresh_back(scheduler *self);
bool job_may_go(const scheduler *self, const held_event *event);
void job_release(scheduler *self, held_event *event, poll_event *next);
void jobs_before_file(const rondo_file_op *op);

/* Call this before the thread blocks: it may be waiting for a job or a request that was put off. */
void jobs_start_all(void);

/* descriptors.c */
void descriptors_add(rondo_loop *loop, watcher *watcher);
void descriptors_inspect_new(scheduler *self);
void descriptors_hold(scheduler *self);
bool descriptor_may_go(const scheduler *self, const held_event *event);
void descriptor_release(scheduler *self, held_event *event, poll_event *next);
void descriptor_delivered(scheduler *self, held_event *event, unsigned events);
bool descriptors_reach_outside(scheduler *self);
size_t descriptors_read_size(rondo_loop *loop, int fd, size_t room);
void descriptors_note_exit(scheduler *self, bool is_only_child);
bool descriptors_precede_exit(const scheduler *self);
void descriptors_after_connect(rondo_loop *loop, int fd);
size_t descriptors_take_write(rondo_loop *loop, int fd, const struct iovec *pieces, size_t count);
void descriptors_before_end(rondo_loop *loop, int fd, bool closes);
bool descriptor_writes_inside(int fd);
void descriptors_after_write(rondo_loop *loop, int fd);

/* preemption.c */
void preemption_point(scheduler *self);
void preemption_after_write(scheduler *self);
void preemption_after_file(const rondo_file_op *op);

/* lent_variables.c */
void lent_variables_remember(void);
char **lent_variables_add(const rondo_spawn_options *options);

/* children.c */
void children_add(rondo_loop *loop, pid_t pid, task *collect);
bool children_include(rondo_loop *loop, pid_t pid);
void children_hold(scheduler *self);
bool child_may_go(const scheduler *self, const held_event *event);
void child_release(held_event *event, poll_event *next);

/* engine.c */
void engine_before_poll(scheduler *self);

/* randomness.c: gives a new world its seed. */
void randomness_begin(world_state *world);

/* file_dates.c */
void file_dates_note_change(void);
void file_dates_follow(rondo_time date); /* Call this as the date moves on. */
void file_dates_after_file(const rondo_file_op *op, int64_t result);

#endif
