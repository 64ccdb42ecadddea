/* Chosen orders and virtual time. docs/schedules.md says what a schedule controls. A program needs
 * nothing from here to be explored or replayed by the command. */
#ifndef RONDO_SCHEDULE_H
#define RONDO_SCHEDULE_H

#include <rondo/types.h>

/* What a schedule does wherever it has no decision. Later releases add values at the end. */
typedef enum rondo_strategy {
  RONDO_STRATEGY_USUAL,    /* first come, first served, with no delay */
  RONDO_STRATEGY_CONTRARY, /* last come, first served; all of it late, and in pieces */
  RONDO_STRATEGY_HASTY,    /* results as early as can be, the last first */
  RONDO_STRATEGY_SLOW,     /* first come, first served, but all of it late */
  RONDO_STRATEGY_RANDOM,   /* priorities that are drawn from the seed */
} rondo_strategy;

/* The value of one choice. Its meaning depends on the rondo_choice_type, and 0 is the usual. */
typedef struct rondo_decision {
  uint32_t key, value;
} rondo_decision;

/* As a number of times to wait: whenever it may. */
#define RONDO_ALWAYS UINT32_MAX

enum { RONDO_MAX_DECISIONS = 4096, RONDO_TRAIL_SIZE = 20 };
#define RONDO_DEFAULT_MAX_DELAY (10 * RONDO_MILLISECOND)
#define RONDO_LONGEST_MAX_DELAY (3600 * RONDO_SECOND)

enum rondo_order_flags {
  /* With neither of these two, a read is cut only where this machine's kernel could cut it. */
  RONDO_SCHEDULE_NO_SPLIT = 1 << 0, /* a read gets all the bytes that are there */
  RONDO_SCHEDULE_SPLIT = 1 << 1,    /* it may be cut anywhere, as by a network */
  /* Beyond max_delay, an event may wait for one of Node's timers of up to 50 ms. */
  RONDO_SCHEDULE_LONG_DELAYS = 1 << 2,
  /* The date is real, and the clock does not jump. A run turns this on at its first outside server.
   */
  RONDO_SCHEDULE_REAL_DATE = 1 << 3,
  RONDO_SCHEDULE_PINNED = 1 << 4, /* random numbers come from `random`, and not from a new seed */
};

/* One order of a program. The layout is fixed; a later format will use `reserved`. */
typedef struct rondo_schedule {
  rondo_strategy strategy;
  uint32_t seed;
  rondo_time max_delay; /* in whole microseconds */
  /* What the run that it was taken from did, or zeros: the number of its choices, and checksums of
   * the first 1, 2, 4... of them, the last being of all. */
  uint32_t length;
  uint8_t trail[RONDO_TRAIL_SIZE];
  uint32_t flags; /* rondo_order_flags */
  /* Of its token. Below 2, it gives the orders of release 0.1, which had fewer kinds of choice. */
  uint32_t format;
  uint32_t outcome; /* the exit status of the run that it was taken from, plus 1; or 0 */
  uint32_t random[2];
  uint32_t reserved[2];
  uint32_t decision_count;
  rondo_decision decisions[RONDO_MAX_DECISIONS]; /* by rising key */
} rondo_schedule;

/* Makes it the usual order. */
RONDO_API void rondo_schedule_init(rondo_schedule *schedule);

/* Adds or replaces a decision. -ENOSPC if there are too many. */
RONDO_API int rondo_schedule_decide(rondo_schedule *schedule, uint32_t key, uint32_t value);

/* Reads a token, around and within which there may be white space, and around it quotes. -EINVAL if
 * it is none, -EBADMSG if it is damaged, -ENOTSUP if it is of a later format. */
RONDO_API int rondo_schedule_parse(rondo_schedule *schedule, const char *token, size_t size);

/* The token, for the caller to free(3). NULL without memory, or if the schedule is not valid. */
RONDO_API char *rondo_schedule_token(const rondo_schedule *schedule);

/* A world is one run under one schedule: a virtual clock, the loops that take turns on it, and a
 * log of their choices. */
typedef struct rondo_world rondo_world;

/* The variable that holds the path of the world which a process is to enter when it starts. */
#define RONDO_WORLD_VARIABLE "RONDO_WORLD"

enum rondo_world_flags {
  RONDO_WORLD_PLACES = 1 << 0, /* note where in the program each operation began, which is slow */
  RONDO_WORLD_NOTES = 1 << 1,  /* the same with more care, and log timers and immediates too */
};

/* `schedule` may be NULL for the usual order. With a `path`, which must not exist, the world is a
 * file for other processes to enter; it is removed with the world. */
RONDO_API int rondo_world_create(rondo_world **world, const char *path,
                                 const rondo_schedule *schedule, unsigned flags);

/* Leaves the world too, if this process is in it. */
RONDO_API void rondo_world_destroy(rondo_world *world);

/* From now on rondo_clock is the world's, and new loops follow its schedule. A process is in one
 * world at a time: -EBUSY. */
RONDO_API int rondo_world_enter(rondo_world *world);

/* The loops that were made in the world must be destroyed first. */
RONDO_API void rondo_world_leave(void);

typedef enum rondo_choice_type {
  /* How many times an event let something else go first. */
  RONDO_CHOICE_START,  /* a job's start. From 1 on, it no longer starts within the call */
  RONDO_CHOICE_RESULT, /* a job's result */
  RONDO_CHOICE_READY,  /* a descriptor that is ready */
  RONDO_CHOICE_WAKEUP, /* a wake-up from another loop's thread */
  RONDO_CHOICE_EXIT,   /* a child's exit */
  RONDO_CHOICE_ENTRY,  /* the start of a process or a worker: 1 if it is late */
  /* 1 if it happens. */
  RONDO_CHOICE_EARLY, /* a result comes before the immediates that were set along with its job */
  RONDO_CHOICE_STALL, /* a turn takes until the next timer is due; each further 1 adds a tenth of
                         max_delay */
  RONDO_CHOICE_LATE,  /* poll oversleeps a timer */
  RONDO_CHOICE_TICK,  /* a millisecond ends between two reads of the clock in one callback */
  RONDO_CHOICE_PAUSE, /* other processes run after a write to a pipe */
  RONDO_CHOICE_SPLIT, /* a read: 1 for several pieces, else one more than the bytes that it gets */
  /* Not a choice: a timer or an immediate ran. Only with RONDO_WORLD_NOTES. */
  RONDO_CHOICE_NOTE,
  /* Nor this: a job computed for long, so timers that are due within `value` ms come first. */
  RONDO_CHOICE_DURATION,
  /* From format 2 on. */
  RONDO_CHOICE_REQUEST, /* how many times a write to an outside server lets something else pass */
  RONDO_CHOICE_STEP,    /* how many times a job that is half done lets something else go first */
  RONDO_CHOICE_PREEMPT, /* 1 if a process loses the CPU between two calls */
  RONDO_CHOICE_EARLY_TIMER,     /* 1 if the clock is read late in a millisecond of the timers */
  RONDO_CHOICE_MILLISECOND_END, /* 1 if one ends between two of the program's reads of the date */
  RONDO_CHOICE_SECOND_END,      /* one ends so many milliseconds into the run, or into a test */
  RONDO_CHOICE_DAY_END,         /* the run begins just before midnight */
  RONDO_CHOICE_YEAR_END,        /* or before the new year */
  RONDO_CHOICE_COLLECT,         /* 1 for a full garbage collection */
  RONDO_CHOICE_RANDOM,          /* not a choice: numbers were drawn from a pinned seed */
} rondo_choice_type;

enum rondo_choice_flags {
  RONDO_CHOICE_HAS_NEXT = 1 << 0,   /* a value that is greater by 1 would give another order */
  RONDO_CHOICE_ONLY_READS = 1 << 1, /* a start that matters only if something changes files */
  RONDO_CHOICE_WAITS =
      1 << 2, /* the event begins to wait; if it ever goes, another entry says so */
};

/* A choice that was made. The layout is fixed. */
typedef struct rondo_choice {
  uint32_t key, value;
  uint32_t source; /* names the operation or descriptor that it is about, or is 0 */
  uint32_t parent; /* the source whose callback began that one, or 0 */
  uint32_t age;    /* the source's place among those of its loop, in the order of their beginning */
  uint32_t place;  /* for rondo_world_text, or 0 */
  uint32_t amount; /* microseconds for a delay, bytes for a split */
  uint8_t type;    /* a rondo_choice_type */
  uint8_t kind;    /* a rondo_kind */
  uint8_t action;  /* a rondo_file_action, or rondo_events */
  uint8_t flags;
  uint32_t actor; /* the same for all choices of one thread */
} rondo_choice;

/* What a run met with that a schedule does not decide, or not in every way. */
enum rondo_world_marks {
  RONDO_WORLD_SEVERAL = 1 << 0, /* more than one thread or process ran a loop */
  RONDO_WORLD_STRANGERS =
      1 << 1, /* a process that does not run on rondo, a signal or a change of a watched file */
  RONDO_WORLD_REAL_TIME = 1 << 2, /* the clock followed real time, for something outside */
  RONDO_WORLD_PARALLEL = 1 << 3,  /* a thread blocked or spun, so that others ran beside it */
  RONDO_WORLD_WROTE = 1 << 4,     /* files were changed */
  RONDO_WORLD_OVERFLOW = 1 << 5,  /* the log is full */
  RONDO_WORLD_CROWDED = 1 << 6,   /* a loop ran by itself, since 256 others were in the world */
  RONDO_WORLD_OUTSIDE = 1 << 7,   /* the program connected to a server outside the world */
  RONDO_WORLD_DATE = 1 << 8,      /* it read the date */
  RONDO_WORLD_RANDOM = 1 << 9,    /* it drew random numbers */
  RONDO_WORLD_GARBAGE = 1 << 10,  /* it has finalizers or weak references */
  RONDO_WORLD_DATE_WAS_OFF =
      1 << 11, /* it read a virtual date, and then connected to such a server */
};

typedef struct rondo_world_report {
  size_t size;                 /* sizeof(rondo_world_report), set by the caller */
  const rondo_choice *choices; /* the world's */
  size_t choice_count;
  unsigned marks;
  unsigned loops;     /* that have run in it */
  uint64_t steps;     /* events so far, without timers */
  rondo_time elapsed; /* on its clock */
  bool stuck;         /* all loops wait, and nothing in the world will wake them */
} rondo_world_report;

/* Any process may call this at any time. */
RONDO_API int rondo_world_get_report(const rondo_world *world, rondo_world_report *report);

/* A choice's place: FILE:LINE from an engine, or else a line for each frame of the C stack, with a
 * hexadecimal offset and a file. "" for 0. */
RONDO_API const char *rondo_world_text(const rondo_world *world, uint32_t place);

/* The schedule that gives the world's run again, with its trail. */
RONDO_API void rondo_world_get_schedule(const rondo_world *world, rondo_schedule *schedule);

/* Makes a schedule give the random numbers of the world's run again, and so its ids too. Gives
 * false if the run drew none. */
RONDO_API bool rondo_world_pin_random(const rondo_world *world, rondo_schedule *schedule);

/* Compares the run with its schedule's trail. If it differs, gives true, and the indices of two
 * choices between which it first does. They are `choice_count` if the run ended early. */
RONDO_API bool rondo_world_diverged(const rondo_world *world, size_t *first, size_t *last);

/* A search proposes schedules, and learns from their runs. Several may be under way at once. One of
 * the first two is the usual order. */
typedef struct rondo_search rondo_search;

typedef struct rondo_search_options {
  size_t size;   /* sizeof(rondo_search_options) */
  uint32_t runs; /* how many it is to plan for; the default is 100 */
  uint32_t seed;
  rondo_time max_delay;   /* the default is RONDO_DEFAULT_MAX_DELAY */
  uint32_t shard, shards; /* this search is part `shard`, from 0, of `shards` */
  uint64_t flags;         /* rondo_order_flags, for all its schedules */
} rondo_search_options;

RONDO_API int rondo_search_create(rondo_search **search, const rondo_search_options *options);
RONDO_API void rondo_search_destroy(rondo_search *search);

/* Fills in the next schedule, and gives the run's number, from 0. -EAGAIN if a run has to be
 * reported first, -ENOENT if the search is over. */
RONDO_API int rondo_search_next(rondo_search *search, rondo_schedule *schedule);
RONDO_API int rondo_search_report(rondo_search *search, int run, const rondo_world *world);

/* Whether every order has been tried. */
RONDO_API bool rondo_search_complete(rondo_search *search);

/* Makes a world with the schedule, and runs the program in it. Gives 1 if that went as wanted, else
 * 0; a negative errno ends the shrinking. */
typedef int (*rondo_trial_fn)(void *context, const rondo_schedule *schedule);

/* Finds few decisions that, with the usual strategy, give what the run in `world` gave. It stops
 * after `max_trials`. Gives 0, or -ENOENT if no schedule that it tried did. */
RONDO_API int rondo_shrink(rondo_schedule *shrunk, const rondo_world *world, unsigned max_trials,
                           rondo_trial_fn trial, void *context);

/* Creates its loops, runs and destroys them. Gives 0 if all was well. */
typedef int (*rondo_test_fn)(void *context);

/* Calls `test` in one world after another. Gives 1 as soon as it fails, and then puts the shrunk
 * schedule in `failing`, which may be NULL. Gives 0 if it never did. */
RONDO_API int rondo_explore(const rondo_search_options *options, rondo_test_fn test, void *context,
                            rondo_schedule *failing);

/* Calls `test` once, in a world with the schedule, and gives its result. */
RONDO_API int rondo_replay(const rondo_schedule *schedule, rondo_test_fn test, void *context);

/* For engines and bindings. Outside a world, these do nothing. */

typedef enum rondo_role {
  RONDO_ROLE_PROGRAM,  /* its order is chosen */
  RONDO_ROLE_LAUNCHER, /* it only starts the program, as npm does, and keeps the usual order */
} rondo_role;

/* Gives a loop a role. One with RONDO_LOOP_AUXILIARY joins the world by this call. */
RONDO_API int rondo_schedule_set_role(rondo_loop *loop, rondo_role role);

/* Says that the next operations begin at `place`; or, with RONDO_KIND_TIMER or _IMMEDIATE, that one
 * from there now runs; or, with RONDO_KIND_TCP, that a write to a socket is made there. */
RONDO_API void rondo_schedule_place(rondo_loop *loop, rondo_kind kind, const char *place);

/* Nanoseconds since 1970 on the world's clock, or 0. */
RONDO_API rondo_time rondo_virtual_date(void);

/* Blocks this thread for a time on the world's clock, and gives 0, or -EINTR for a signal. Gives
 * -ENOENT at once if the thread runs no loop, unless `join`. */
RONDO_API int rondo_virtual_sleep(rondo_time duration, bool join);

/* Says that this thread was blocked until a time on the world's clock. */
RONDO_API void rondo_virtual_catch_up(rondo_time until);

#endif
