/* The turn, and the runs that are made of turns. */
#include "loop/clock.h"
#include "loop/dispatch.h"
#include "loop/embed.h"
#include "loop/hook.h"
#include "loop/immediate.h"

/* How often the pending phase is repeated after poll. */
enum { PENDING_PASSES = 8 };

/* The checkpoint after the main code, and the one that RONDO_LOOP_CHECKPOINT_PER_PHASE asks for. */
static void drain_queues(rondo_loop *loop) {
  if (loop->checkpoint.due) checkpoint_run(loop);
}

static void begin_phase(rondo_loop *loop, rondo_phase phase) {
  loop->phase = phase;
  if (observed(loop)) observe_phase(loop);
}

static void end_phase(rondo_loop *loop) {
  if (loop->flags & RONDO_LOOP_CHECKPOINT_PER_PHASE) drain_queues(loop);
}

static void run_timers(rondo_loop *loop) {
  begin_phase(loop, RONDO_PHASE_TIMERS);
  timers_run(loop);
  end_phase(loop);
}

static void run_tasks(rondo_loop *loop, rondo_phase phase, list *tasks) {
  if (list_empty(tasks)) return;
  begin_phase(loop, phase);
  tasks_run(loop, tasks);
  end_phase(loop);
}

static void run_hooks(rondo_loop *loop, rondo_phase phase, list *hooks) {
  if (list_empty(hooks)) return;
  begin_phase(loop, phase);
  hooks_run(loop, hooks);
  end_phase(loop);
}

static void run_pending(rondo_loop *loop) { run_tasks(loop, RONDO_PHASE_PENDING, &loop->pending); }

static void flush_writes(rondo_loop *loop) {
  if (loop->flush) loop->flush(loop);
}

static void run_poll(rondo_loop *loop, bool may_wait) {
  begin_phase(loop, RONDO_PHASE_POLL);
  loop->metrics.turns++;
  flush_writes(loop);
  poll_run(loop, may_wait);
  end_phase(loop);
  for (int pass = 0; pass < PENDING_PASSES && !list_empty(&loop->pending); pass++)
    run_pending(loop);
}

static void run_check(rondo_loop *loop) {
  begin_phase(loop, RONDO_PHASE_CHECK);
  if (!list_empty(&loop->timers.immediates)) immediates_run(loop);
  hooks_run(loop, &loop->check);
  end_phase(loop);
}

static void turn_without_timers(rondo_loop *loop, bool may_wait) {
  run_pending(loop);
  run_hooks(loop, RONDO_PHASE_IDLE, &loop->idle);
  run_hooks(loop, RONDO_PHASE_PREPARE, &loop->prepare);
  run_poll(loop, may_wait);
  run_check(loop);
  run_tasks(loop, RONDO_PHASE_CLOSE, &loop->closing);
}

/* Flat, so that a phase with nothing to do costs no call. Whatever does its work is `noinline`. */
static __attribute__((flatten, noinline)) void turn(rondo_loop *loop, bool may_wait) {
  bool timers_first = loop->flags & RONDO_LOOP_TIMERS_FIRST;
  if (timers_first) run_timers(loop);
  turn_without_timers(loop, may_wait);
  if (!timers_first) run_timers(loop);
}

bool rondo_loop_alive(const rondo_loop *loop) {
  return loop && (loop->referenced || loop->operations || !list_empty(&loop->pending) ||
                  !list_empty(&loop->closing));
}

static bool stopped(const rondo_loop *loop) {
  return atomic_load_explicit(&loop->stopped, memory_order_relaxed);
}

void rondo_stop(rondo_loop *loop) {
  if (loop) atomic_store_explicit(&loop->stopped, true, memory_order_relaxed);
}

/* Gives whether the loop is still alive. */
static bool run_turns(rondo_loop *loop) {
  bool alive = rondo_loop_alive(loop);
  if (alive && !stopped(loop) && !(loop->flags & RONDO_LOOP_TIMERS_FIRST)) run_timers(loop);
  while (alive && !stopped(loop)) {
    turn(loop, true);
    alive = rondo_loop_alive(loop);
  }
  return alive;
}

static void run_exit_hooks(rondo_loop *loop, void (*run)(rondo_loop *)) {
  begin_phase(loop, RONDO_PHASE_NONE);
  run(loop);
  end_phase(loop);
}

static bool run_to_end(rondo_loop *loop) {
  do {
    bool alive = run_turns(loop);
    if (alive || stopped(loop)) return alive;
    run_exit_hooks(loop, before_exit_hooks_run);
  } while (rondo_loop_alive(loop));
  bool limited = loop->checkpoint.limited;
  loop->checkpoint.limited = false; /* There is no next turn to wait for. */
  run_exit_hooks(loop, exit_hooks_run);
  loop->checkpoint.limited = limited;
  return false;
}

static bool run_one_turn(rondo_loop *loop, bool wait) {
  if (!rondo_loop_alive(loop)) return false;
  if (stopped(loop)) return true;
  turn(loop, wait && list_empty(&loop->pending) && list_empty(&loop->idle));
  /* A wait that ended for a timer must run it, whichever the order. */
  if (wait && loop->flags & RONDO_LOOP_TIMERS_FIRST) run_timers(loop);
  return rondo_loop_alive(loop);
}

typedef enum run_mode { RUN_TO_END, RUN_TURN, RUN_TURN_WITHOUT_WAITING } run_mode;

/* Makes this thread the loop's runner. Gives 1 if it was already. */
static int claim(rondo_loop *loop) {
  if (!loop) return -EINVAL;
  void *self = __builtin_thread_pointer();
  void *runner = atomic_load_explicit(&loop->runner, memory_order_relaxed);
  int error = loop->forks == fork_count ? 0 : loop_check(loop);
  if (error) return error;
  if (runner == self) return loop->flags & RONDO_LOOP_LIBUV_RULES ? 1 : -EBUSY;
  runner = atomic_load_explicit(&loop->runner, memory_order_relaxed);
  bool free = !runner || runner == RUNNER_EMBEDDER;
  return free && atomic_compare_exchange_strong(&loop->runner, &runner, self) ? 0 : -EPERM;
}

static int run(rondo_loop *loop, run_mode mode) {
  int nested = claim(loop);
  if (nested < 0) return nested;
  rondo_phase outer_phase = loop->phase;
  drain_queues(loop);
  if (!rondo_loop_alive(loop)) clock_update(loop);
  bool alive = mode == RUN_TO_END ? run_to_end(loop) : run_one_turn(loop, mode == RUN_TURN);
  atomic_store_explicit(&loop->stopped, false, memory_order_relaxed);
  begin_phase(loop, outer_phase);
  flush_writes(loop);
  if (!nested) atomic_store_explicit(&loop->runner, embed_hand_over(loop), memory_order_release);
  return alive;
}

int rondo_run(rondo_loop *loop) { return run(loop, RUN_TO_END); }

int rondo_run_turn(rondo_loop *loop, bool wait) {
  return run(loop, wait ? RUN_TURN : RUN_TURN_WITHOUT_WAITING);
}
