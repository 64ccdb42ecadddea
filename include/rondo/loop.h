/* Making, running and ending a loop. docs/phases.md says what runs when. */
#ifndef RONDO_LOOP_H
#define RONDO_LOOP_H

#include <rondo/types.h>

typedef enum rondo_backend {
  /* What the variable RONDO_BACKEND names ("uring" or "epoll"). If it is unset: io_uring where the
   * kernel allows it, epoll elsewhere. */
  RONDO_BACKEND_AUTO,
  RONDO_BACKEND_URING,
  RONDO_BACKEND_EPOLL,
} rondo_backend;

enum rondo_loop_flags {
  /* Drain ticks and microtasks once per phase, as Node 10 did, not after every callback. */
  RONDO_LOOP_CHECKPOINT_PER_PHASE = 1 << 0,
  /* Run timers at the top of each turn, as libuv 1.44 and Node 18 do. */
  RONDO_LOOP_TIMERS_FIRST = 1 << 1,
  /* Send every file operation to the pool, even one that cannot block. RONDO_INLINE_FILES=0 in the
   * environment does the same. */
  RONDO_LOOP_NO_INLINE_FILES = 1 << 2,
  /* Allow what programs written for libuv rely on. Poll waits for a whole number of milliseconds,
   * counted from rondo_now; a callback may run the loop; the child of a fork revives the loop by
   * using it; a call from a second thread is not refused, and the program must see that it does
   * not race with the loop. */
  RONDO_LOOP_LIBUV_RULES = 1 << 3,
  /* Waits take no real time: rondo_clock is virtual, in the whole process, until the last such loop
   * is destroyed. docs/schedules.md says when it jumps. */
  RONDO_LOOP_VIRTUAL_TIME = 1 << 4,
  /* One of an engine's loops, most of which only serve the engine. It keeps out of a schedule's way
   * until rondo_schedule_set_role says that the program runs on it. */
  RONDO_LOOP_AUXILIARY = 1 << 5,
};

typedef struct rondo_loop_options {
  size_t size; /* sizeof(rondo_loop_options) */
  rondo_backend backend;
  unsigned flags; /* rondo_loop_flags */
} rondo_loop_options;

/* Makes a loop. `options` may be NULL. If io_uring was asked for by name and the kernel refuses it,
 * the result is that of rondo_backend_probe. Also -EMFILE, and -E2BIG for options of a later
 * release that this one does not know. */
RONDO_API int rondo_loop_create(rondo_loop **loop, const rondo_loop_options *options);

/* Frees the loop, with the handles, timers and ticks that are left in it; their callbacks do not
 * run. -EBUSY while the loop runs, or while an operation or a close still owes its callback: cancel
 * or close, run the loop again, and then destroy it. */
RONDO_API int rondo_loop_destroy(rondo_loop *loop);

/* Runs turns until nothing keeps the loop alive, then the before-exit hooks, which may revive it,
 * then the exit hooks. Gives 0, or 1 if rondo_stop ended the run while the loop was still alive.
 * -EBUSY from a callback of the same loop. */
RONDO_API int rondo_run(rondo_loop *loop);

/* Runs one turn, whose poll phase may wait only if `wait` is true. Runs no exit hooks. Gives 1 if
 * the loop is still alive, else 0. */
RONDO_API int rondo_run_turn(rondo_loop *loop, bool wait);

/* Ends the current run after its turn. Called between runs, it ends the next before it starts. */
RONDO_API void rondo_stop(rondo_loop *loop);

/* Whether the loop has a referenced handle or timer, an operation, a pending callback or a close
 * under way. */
RONDO_API bool rondo_loop_alive(const rondo_loop *loop);

/* A before-exit hook runs each time that rondo_run finds the loop no longer alive. An exit hook
 * runs once, when no before-exit hook has revived it. Both run in the order they were added, and
 * rondo_cancel removes them. */
RONDO_API rondo_id rondo_on_before_exit(rondo_loop *loop, rondo_fn fn, void *context);
RONDO_API rondo_id rondo_on_exit(rondo_loop *loop, rondo_fn fn, void *context);

/* Cancels a timer, an immediate or an exit hook, whose callback then does not run; or an operation
 * that has not begun, whose callback then gets -ECANCELED. -EBUSY if the operation has begun,
 * -ENOENT if the id has finished. */
RONDO_API int rondo_cancel(rondo_loop *loop, rondo_id id);

/* The phase that is running. */
RONDO_API rondo_phase rondo_loop_phase(const rondo_loop *loop);

/* The monotonic clock. Any thread may call this. */
RONDO_API rondo_time rondo_clock(void);

/* The clock as the loop last read it, which is once for each poll phase and once for each timers
 * phase; if the phase had nothing to do, not until somebody asks. rondo_update_now reads it again.
 */
RONDO_API rondo_time rondo_now(rondo_loop *loop);
RONDO_API rondo_time rondo_update_now(rondo_loop *loop);

/* 0 if this process may use the back end, else the kernel's reason: -EPERM (forbidden, or a seccomp
 * filter would kill the process), -ENOSYS (the kernel is older than 6.1) or -ENOMEM.
 *
 * Under a seccomp filter, a probe of io_uring starts a child to find out what the filter allows.
 * Until then rondo uses neither io_uring nor inline file operations there. */
RONDO_API int rondo_backend_probe(rondo_backend backend);

/* The back end that the loop uses or, if it has needed no ring yet, would use. */
RONDO_API rondo_backend rondo_loop_backend(const rondo_loop *loop);

/* "io_uring", "epoll" or "auto". */
RONDO_API const char *rondo_backend_name(rondo_backend backend);

/* To embed the loop in another: wait until this descriptor is readable or rondo_loop_timeout has
 * passed, then call rondo_run_turn(loop, false). Work that is started between turns, a timer
 * included, makes the descriptor readable. The loop owns it, and uses epoll from then on. */
RONDO_API int rondo_loop_fd(rondo_loop *loop);

/* How long poll would wait now: 0, the time to the next timer, or RONDO_NEVER. */
RONDO_API rondo_time rondo_loop_timeout(rondo_loop *loop);

/* Makes the loop usable in the child of a fork, without disturbing the parent's. Operations that
 * were in the pool end with -ECANCELED. After an error, such as -EMFILE, it may be tried again. */
RONDO_API int rondo_loop_revive(rondo_loop *loop);

typedef struct rondo_metrics {
  size_t size; /* sizeof(rondo_metrics), set by the caller */
  uint64_t turns;
  uint64_t events;         /* ready descriptors, wake-ups and results that poll has handled */
  uint64_t events_waiting; /* those of them for which poll did not have to wait */
  uint64_t callbacks[RONDO_PHASE_CLOSE + 1]; /* by phase, without ticks and microtasks */
  uint64_t jobs_inline;                      /* operations that ran on the loop's thread */
  uint64_t jobs_pooled;                      /* operations that went to the pool */
  uint64_t files_pooled; /* the file operations among those; all that run inline are such */
  rondo_time time_idle;  /* as rondo_loop_idle_time */
  rondo_time time_busy;  /* the rest of the time since the loop was made */
} rondo_metrics;

RONDO_API int rondo_loop_metrics(const rondo_loop *loop, rondo_metrics *metrics);

/* The time that poll has spent waiting, the current wait included. Any thread may call this. */
RONDO_API rondo_time rondo_loop_idle_time(const rondo_loop *loop);

#endif
