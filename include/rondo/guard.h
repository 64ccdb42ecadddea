/* The guards: a watchdog, a list of what keeps a loop alive, and statistics. docs/guards.md
 * describes them. A program needs nothing from here to be guarded by the flags of `rondo run`. */
#ifndef RONDO_GUARD_H
#define RONDO_GUARD_H

#include <rondo/types.h>

/* A stall is one callback, with the ticks and microtasks that follow it, that takes too long. */
typedef enum rondo_stall_cause {
  RONDO_STALL_CALLBACK,   /* a single callback, tick or microtask */
  RONDO_STALL_TICKS,      /* ticks that queue further ticks */
  RONDO_STALL_PROMISES,   /* microtasks that queue further microtasks, with or without ticks */
  RONDO_STALL_BATCH,      /* an engine runs many callbacks of its own within one of the loop's */
  RONDO_STALL_NATIVE,     /* an engine waits for a function that is not in its language */
  RONDO_STALL_COLLECTION, /* an engine collects garbage */
} rondo_stall_cause;

/* Later releases add fields at the end. The texts last for the call. */
typedef struct rondo_stall {
  size_t size;
  rondo_time duration; /* so far */
  bool ended;
  rondo_stall_cause cause;
  rondo_phase phase;
  rondo_kind kind;      /* of the loop's callback */
  const char *callback; /* the name of the one that took longest; "" if an engine has not told it */
  const char *stack;    /* an engine's frames, innermost first and each a line; or "" */
  const char *request;  /* that the engine is serving there, as "GET /users"; or "" */
  rondo_time collecting; /* the part of the duration that went to garbage collection */
} rondo_stall;

typedef struct rondo_watchdog_options {
  size_t size;          /* sizeof(rondo_watchdog_options) */
  rondo_time threshold; /* at least a millisecond; 0 is 100 ms */
  /* Takes the place of the warning on stderr. It is called when a stall reaches the threshold, each
   * time that it has lasted four times as long, and when it has ended. The calls come from the
   * watchdog's thread or the loop's, one at a time, and must not use the loop. */
  void (*report)(void *context, const rondo_stall *stall);
  void *context;
} rondo_watchdog_options;

/* Watches the loop's runs, until it is destroyed, from a thread that takes no signals and sleeps
 * while the loop does. `options` may be NULL. A second call replaces those of the first. */
RONDO_API int rondo_watchdog_start(rondo_loop *loop, const rondo_watchdog_options *options);

/* Something that keeps a loop alive. Later releases add fields at the end. The texts last for the
 * call. */
typedef struct rondo_reason {
  size_t size;
  rondo_kind kind;
  const char *what;  /* as in "tcp server on 127.0.0.1:8080" */
  const char *where; /* the function or the line that made it, or "" */
} rondo_reason;

typedef void (*rondo_reason_fn)(void *context, const rondo_reason *reason);

/* From now on the loop notes where each handle, timer and operation is made, which costs a few
 * microseconds for each. */
RONDO_API int rondo_remember_places(rondo_loop *loop);

/* Calls `visit`, which must not change the loop, for each thing that keeps the loop alive, and
 * gives their number. Operations from before rondo_remember_places have RONDO_KIND_NONE. */
RONDO_API int rondo_why_alive(rondo_loop *loop, rondo_reason_fn visit, void *context);

/* Each writes to `fd` what its flag of `rondo run` prints, and may give the error of writing. The
 * figures of the second are those of rondo_loop_metrics. */
RONDO_API int rondo_print_why_alive(rondo_loop *loop, int fd);
RONDO_API int rondo_print_stats(rondo_loop *loop, int fd);

/* For embedders: a language's engine speaks for the code that it runs. */

typedef struct rondo_engine {
  size_t size;      /* sizeof(rondo_engine) */
  const char *name; /* static; tells the engines of a process apart, as "worker 1". May be NULL */
  void *context;
  /* Asks for one call of rondo_watchdog_sample. With `at_once` this is on the loop's thread, and
   * the call is to be made before returning; without, on another, and as soon as may be. */
  void (*sample)(void *context, bool at_once);
  /* Lists the engine's own timers, immediates and threads, in place of the timers, hooks and
   * wake-ups of the loop that have no place. May be NULL. */
  void (*list)(void *context, rondo_reason_fn visit, void *visit_context);
  /* Gives a sample's stack as the user is to see it, in memory from malloc, or NULL. It may take
   * its time, and is called on any thread, also once the engine has been taken away. May be NULL.
   */
  char *(*locate)(const char *stack);
} rondo_engine;

/* While a loop has an engine, the watchdog also covers the time outside its runs, from now on. NULL
 * takes the engine away, whose functions are then called no more. */
RONDO_API int rondo_set_engine(rondo_loop *loop, const rondo_engine *engine);

enum rondo_sample_flags {
  RONDO_SAMPLE_NATIVE = 1 << 0,  /* the time since the last sample went to native code */
  RONDO_SAMPLE_LOADING = 1 << 1, /* modules are being loaded, which at start-up is no stall */
};

typedef struct rondo_sample {
  size_t size;                /* sizeof(rondo_sample) */
  rondo_stall_cause progress; /* what has gone on since the last sample, if not just one callback */
  const char *callback;       /* NULL if the stack holds none of the program's own code */
  const char *stack;
  const char *request; /* may be NULL */
  uint64_t flags;
} rondo_sample;

/* Says what the engine is running. -ENOENT if the loop has no watchdog. */
RONDO_API int rondo_watchdog_sample(rondo_loop *loop, const rondo_sample *sample);

#endif
