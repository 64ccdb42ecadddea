/* What the processes of one run share. Only the actor that holds the baton changes it, but for the
 * atomic fields; baton.h says when two may run all the same. */
#ifndef SCHEDULE_WORLD_H
#define SCHEDULE_WORLD_H

#include <rondo/schedule.h>
#include <stdatomic.h>

enum {
  MAX_ACTORS = 256,
  MAX_SPAWNS = 1024,
  MAX_CHOICES = 1 << 18,
  TEXT_SIZE = 1 << 20,
  TEXT_SLOTS = 1 << 13,
  PORTS = 1 << 16,
  MAX_FILE_DATES = 1 << 15,
};

typedef enum actor_state {
  ACTOR_FREE,
  ACTOR_CLAIMED, /* its fields are being filled in */
  ACTOR_JOINING,
  ACTOR_WAITING,
  ACTOR_RUNNING, /* with the baton, or after it was taken away */
} actor_state;

/* What an actor waits for. */
typedef struct wish {
  rondo_time deadline; /* of its next timer, or RONDO_NEVER */
  rondo_time limit;    /* until when it can hold its events back, or RONDO_NEVER without any */
  bool outside;        /* something outside the world may answer it */
  bool deaf;           /* it is not in poll, so nothing but its deadline concerns it */
} wish;

/* A thread that runs loops. */
typedef struct actor {
  atomic_uint state;
  atomic_uint verdict; /* the futex on which it waits */
  atomic_int pid, tid;
  uint32_t key;
  uint32_t arrival;
  uint32_t spawns, threads; /* that it has started */
  uint64_t seen;            /* the world's `news` when it last looked */
  uint64_t last_turn;
  rondo_time began; /* its last turn */
  wish wish;
  atomic_bool launcher;
  bool engine; /* it counts in milliseconds, and takes a while to start */
} actor;

typedef struct spawn {
  int pid;
  uint32_t key, actors, place;
} spawn;

/* When a file was last modified: as the kernel has it, and on the world's clock. */
typedef struct file_date {
  _Atomic uint64_t file;
  _Atomic rondo_time real, shown;
} file_date;

typedef struct world_state {
  char magic[16];
  unsigned flags;
  atomic_uint marks, loops;
  atomic_int root;

  rondo_time start, date_at_start, real_start;
  _Atomic rondo_time last_change; /* the date at which files last may have changed */
  atomic_uint long_jobs;
  _Atomic rondo_time now;
  _Atomic rondo_time creep;   /* what reads of the clock have added: less than a millisecond */
  _Atomic rondo_time delayed; /* how much of the allowance for delays is used */
  _Atomic rondo_time stalled; /* the part of that which was the clock's */

  atomic_int holder;      /* see baton.c */
  _Atomic uint64_t turns; /* how often the baton was passed, or its holder has polled */
  _Atomic uint64_t news;  /* rises whenever an actor may have done something */
  _Atomic uint64_t steps; /* the same, but only for what is the same in every replay */
  _Atomic uint64_t events;
  atomic_bool unsettled; /* a thread or a process may be about to do something */
  atomic_bool restless;  /* one has been busy for too long to wait for */
  atomic_bool stuck;
  atomic_uint actor_limit; /* no slot from here on was ever used */
  uint32_t arrivals, spawn_count;
  /* The director's. */
  bool listening, uncertain; /* as of the last census */
  unsigned quiet_censuses;
  uint64_t settled_at, events_at_census, steps_at_rest;
  rondo_time rest, rested_at;

  actor actors[MAX_ACTORS];
  spawn spawns[MAX_SPAWNS];      /* a ring; the first is the root's until it wraps */
  atomic_uchar ports[PORTS / 8]; /* TCP ports that belong to the world */

  file_date file_dates[MAX_FILE_DATES];

  rondo_schedule schedule;
  atomic_uint choice_count, text_size;
  atomic_uint text_slots[TEXT_SLOTS];
  char text[TEXT_SIZE];
  rondo_choice choices[MAX_CHOICES];
} world_state;

/* The world that this process is in, or NULL. */
extern world_state *this_world;

static inline bool in_world(void) { return __builtin_expect(this_world != NULL, 0); }

static inline void world_mark(unsigned marks) { atomic_fetch_or(&this_world->marks, marks); }

#define EACH_ACTOR(each)                                                                           \
  for (actor * (each) = this_world->actors; (each) < this_world->actors + this_world->actor_limit; \
       (each)++)

const world_state *world_state_of(const rondo_world *world);

void world_log(rondo_choice choice);

/* The id of a place's text, or 0 if there is no room. */
uint32_t world_text(const char *text);

/* For a loop with RONDO_LOOP_VIRTUAL_TIME: enters a world unless the process is in one. The last
 * release leaves it. */
int world_retain(void);
void world_release(void);

#endif
