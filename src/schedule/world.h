/* A world is one run under one schedule. This is what its processes share, in a mapped file.
 *
 * Each thread that runs a loop is an actor, and only the actor that holds the run permit runs
 * (permit.h). The holder owns every field here that is not atomic. The atomic ones are also read by
 * the command that watches the run, and written by threads that run without the permit.
 *
 * All atomics have one total order. The swap of `holder` and the store to `wake` are what hand the
 * plain fields from one actor to the next. */
#ifndef SCHEDULE_WORLD_H
#define SCHEDULE_WORLD_H

#include <rondo/private/tools.h>
#include <stdatomic.h>

enum {
  MAX_ACTORS = 256,
  MAX_SPAWNS = 1024,
  MAX_CHOICES = 1 << 18,
  TEXT_SIZE = 1 << 20,
  TEXT_SLOTS = 1 << 13,
  PORTS = 1 << 16,
  MAX_FILE_DATES = 1 << 15,
  MAX_MOMENTS = 1 << 15,
  MAX_ALARMS = 32,
  DRAW_SLOTS = 1 << 17,
};

typedef enum actor_state {
  ACTOR_FREE,
  ACTOR_CLAIMED, /* its thread is filling the slot in */
  ACTOR_JOINING, /* it has no key yet; see arrival.c */
  ACTOR_WAITING, /* for the permit */
  ACTOR_RUNNING, /* with the permit, or after that was taken away */
} actor_state;

/* What an actor waits for. */
typedef struct actor_wait {
  rondo_time deadline; /* of its next timer or its sleep, or RONDO_NEVER */
  rondo_time
      hold_until; /* when it must deliver the events that it holds, or RONDO_NEVER for none */
  bool outside;   /* something outside the world may answer it */
  bool sleeps;    /* it is not in poll, so only the deadline ends the wait */
} actor_wait;

/* What the program has read of the clock in one scope; see clock_reads.c. */
typedef struct scope_reads {
  rondo_time began, date_read_at;
  rondo_time offered_at; /* when a read last could have been late */
  bool was_late;         /* the last read */
  uint32_t gaps;
  uint32_t second_ends,
      entry; /* in milliseconds, until a read finds it; and its index in the log */
} scope_reads;

typedef struct actor {
  atomic_uint state;
  atomic_uint wake; /* a wake_reason: the futex on which it waits */
  atomic_int pid, tid;
  uint32_t key;             /* names it in the same way in every run */
  uint32_t scope;           /* its own or its parent's, or 0; see rondo_schedule_set_scope */
  uint32_t stem;            /* of the keys of what it starts: its key, until it sets a scope */
  uint32_t arrival;         /* its number among the actors, from 1 */
  uint32_t spawns, threads; /* how many it has started */
  uint64_t changes_seen;    /* the world's `changes` when it last got the permit */
  uint64_t last_turn;       /* the world's `turns` then */
  rondo_time turn_began;    /* and its time */
  actor_wait wait;
  scope_reads reads;
  rondo_engine_timers timers; /* as of its last poll */
  bool has_stepped;           /* since then */
  atomic_bool launcher;       /* it only starts the program, and keeps the usual order */
  atomic_bool awaits_server;  /* it blocks for a short time, and keeps the permit */
  bool engine; /* it is Node: it counts whole milliseconds, and takes a while to start */
} actor;

/* A child that an actor has started. */
typedef struct spawn {
  int pid;
  uint32_t key, place, scope;
  uint32_t ordinal; /* among its siblings */
  uint32_t actors;  /* processes that have joined from it or its descendants */
} spawn;

/* When a file was last modified: as the kernel has it, and on the world's clock. */
typedef struct file_date {
  _Atomic uint64_t file;
  _Atomic rondo_time real, shown;
} file_date;

/* The world's date at a tick of the kernel's coarse clock. */
typedef struct moment {
  _Atomic rondo_time real, date;
} moment;

/* A process will get a signal, by a real monotonic time. */
typedef struct real_alarm {
  atomic_int pid;
  _Atomic rondo_time until;
} real_alarm;

typedef struct world_state {
  char magic[16];
  unsigned flags;    /* rondo_world_flags */
  atomic_uint marks; /* rondo_world_marks */
  atomic_uint loops;
  uint32_t outcome; /* as in rondo_schedule, once the run has ended */
  atomic_int root;  /* the first process to enter */

  int owner;         /* the process that made its file, or 0 */
  bool has_schedule; /* or else it is only for virtual time */
  atomic_bool is_over;

  /* date.c and file_dates.c */
  rondo_time real_start;
  _Atomic rondo_time date_at_start;
  atomic_bool date_is_real;
  _Atomic rondo_time lag;        /* of the clock behind the real one, while the date is real */
  _Atomic rondo_time changed_at; /* files may have changed in this tick, from this date on; or 0 */
  rondo_time midnight;           /* the date before which the run begins, or 0 */
  scope_reads reads;             /* outside all scopes */
  atomic_uint moment_count;
  moment moments[MAX_MOMENTS]; /* a ring */
  real_alarm alarms[MAX_ALARMS];

  /* virtual_clock.c and delay.c */
  rondo_time start;
  _Atomic rondo_time now;
  _Atomic rondo_time read_offset; /* what reads of the clock add to `now`: under a millisecond */
  _Atomic rondo_time delayed;     /* how much of the allowance for delays is used */
  _Atomic rondo_time stalled;     /* the part of that for which a loop itself was held up */
  _Atomic rondo_time all_delays, long_delays; /* of the whole run */
  _Atomic rondo_time long_delay_end;          /* of the last, or 0 */
  _Atomic rondo_time late_until, lateness;    /* an engine's reads add so much more, until then */
  atomic_uint long_jobs, slow_answers;

  /* randomness.c */
  uint64_t random_seed;
  atomic_uint draws[DRAW_SLOTS]; /* by stream */

  /* Counters that only rise. */
  _Atomic uint64_t turns;   /* the permit was passed, or its holder has shown that it is alive */
  _Atomic uint64_t changes; /* an actor may have done something that another can see */
  _Atomic uint64_t steps;   /* the same, but only for what is alike in every replay */
  _Atomic uint64_t events;  /* one was delivered */

  /* permit.c and arrival.c */
  atomic_int holder;
  atomic_uint actor_limit; /* no slot from here on was ever used */
  uint32_t arrivals, spawn_count;
  rondo_time last_start; /* of the latest process to arrive */
  atomic_uint preemptions;

  /* next_actor.c */
  atomic_bool expects_activity;         /* a thread or a process may be about to do something */
  atomic_bool stays_busy;               /* one has been busy for too long to wait for */
  atomic_bool stuck;                    /* all actors wait, and nothing will wake them */
  bool foreign_reader, foreign_sleeper; /* as of the last thread_scan */
  unsigned quiet_scans;
  uint64_t changes_at_scan, events_at_scan, steps_at_real_wait;
  rondo_time real_wait, real_wait_ended;

  actor actors[MAX_ACTORS];
  spawn spawns[MAX_SPAWNS];      /* a ring; the first is the root's until it wraps */
  atomic_uchar ports[PORTS / 8]; /* TCP ports that belong to the world */
  file_date file_dates[MAX_FILE_DATES];

  rondo_schedule schedule;
  atomic_uint choice_count, text_size;
  atomic_uint text_slots[TEXT_SLOTS];
  char text[TEXT_SIZE];
  rondo_choice choices[MAX_CHOICES];
  uint32_t scopes[MAX_CHOICES]; /* of each */
} world_state;

struct rondo_world {
  world_state *state;
  char *path;
  unsigned shares;
};

/* The world that this process is in, or NULL. */
extern world_state *this_world;

static inline void world_mark(unsigned marks) { atomic_fetch_or(&this_world->marks, marks); }

/* A stored token must go on giving its order. So whatever changes the choices of a run, or what
 * they do, holds only from a new format on. */
static inline bool format_from(uint32_t format) { return this_world->schedule.format >= format; }

#define EACH_ACTOR(each)                                                                           \
  for (actor * (each) = this_world->actors; (each) < this_world->actors + this_world->actor_limit; \
       (each)++)

/* Over the log of a rondo_world. */
#define EACH_CHOICE(each, world)                                                            \
  for (const rondo_choice *(each) = (world)->state->choices; (each) < world_log_end(world); \
       (each)++)

const rondo_choice *world_log_end(const rondo_world *world);
void world_log(rondo_choice choice);
void world_log_to(world_state *world, uint32_t scope, rondo_choice choice);
void world_log_in(uint32_t scope, rondo_choice choice);

/* The id of a place's text, or 0 if there is no room. */
uint32_t world_text(const char *text);

/* For a loop with RONDO_LOOP_VIRTUAL_TIME: enters a world unless the process is in one. The last
 * release leaves it. */
int world_retain(void);
void world_release(void);

#endif
