/* The loop's state. Each part belongs to the module that it is named for. */
#ifndef LOOP_LOOP_H
#define LOOP_LOOP_H

#include <errno.h>
#include <rondo/loop.h>

#include "base/list.h"
#include "base/slab.h"
#include "loop/checkpoint.h"
#include "loop/inbox.h"
#include "loop/observer.h"
#include "loop/poll.h"
#include "loop/result.h"
#include "loop/service.h"
#include "loop/timer.h"
#include "os/fork_count.h"

struct rondo_loop {
  /* The thread that is running the loop, or NULL. A run acquires it and its end releases it, which
   * hands the loop from thread to thread. The checks of the API only compare it, and order nothing.
   */
  _Atomic(void *) runner;
  unsigned forks; /* fork_count in the process that owns the loop */
  unsigned flags;
  rondo_phase phase;
  atomic_bool stopped; /* guards no other memory */
  rondo_time now;      /* see loop/clock.h: read it with rondo_now */
  size_t referenced;   /* handles, timers and immediates that keep the loop alive */
  size_t operations;   /* accepted, and still owed their callback */
  unsigned *referenced_copy, *operations_copy, unread_copy; /* see rondo_loop_count_in */

  list pending, closing;     /* tasks */
  list idle, prepare, check; /* hooks */
  list wakeups;
  list handles;
  void (*flush)(rondo_loop *loop); /* if set, runs before poll and before a run returns */

  rondo_metrics metrics;
  checkpoint checkpoint;
  results results;
  poller poller;
  service services[SERVICE_SLOTS];
  slab tickets;
  slab handle_slabs[RONDO_KIND_FILE_POLL + 1];
  observers observers;
  struct scheduler *scheduler; /* src/schedule's, or NULL */
  inbox inbox;
  rondo_time created;
  timers timers; /* last, since most of it needs no zeroing */
};

/* rondo_loop_create, without what the layers above add (src/create.c). */
int loop_create(rondo_loop **loop, const rondo_loop_options *options);

/* Makes the present the time of the loop's creation. Only for a loop without timers. */
void loop_start_clock(rondo_loop *loop);

/* The `runner` of an embedded loop between turns, until something is started on it. */
#define RUNNER_EMBEDDER ((void *)1)

static inline bool loop_runs_here(const rondo_loop *loop) {
  return atomic_load_explicit(&loop->runner, memory_order_relaxed) == __builtin_thread_pointer();
}

static inline bool loop_runs_elsewhere(const rondo_loop *loop) {
  void *runner = atomic_load_explicit(&loop->runner, memory_order_relaxed);
  return runner != __builtin_thread_pointer() && runner && runner != RUNNER_EMBEDDER;
}

__attribute__((cold, noinline)) int loop_check_failed(rondo_loop *loop);

/* What a public function checks first: 0, -EINVAL, -EPERM or -ECHILD. */
static inline int loop_check(rondo_loop *loop) {
  if (!loop) return -EINVAL;
  void *runner = atomic_load_explicit(&loop->runner, memory_order_relaxed);
  bool ours = (runner == __builtin_thread_pointer() || !runner) && loop->forks == fork_count;
  return __builtin_expect(ours, 1) ? 0 : loop_check_failed(loop);
}

/* Counts an operation that is no job. End it just before its callback. */
static inline void operation_begin(rondo_loop *loop) {
  *loop->operations_copy = ++loop->operations;
}
static inline void operation_end(rondo_loop *loop) { *loop->operations_copy = --loop->operations; }

static inline void count_referenced(rondo_loop *loop, size_t step) {
  *loop->referenced_copy = loop->referenced += step;
}

#endif
