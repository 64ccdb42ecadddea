/* The checkpoint runs after every callback. It repeats these until none has anything left to do:
 * all ticks, all microtasks, the engine's hook, and, once both queues are empty, the report of
 * unhandled rejections. All of it belongs to the loop's thread.
 *
 * With rondo_set_queue_limits, each queue runs only so many calls in a turn. The rest stay queued,
 * and an empty immediate keeps the loop turning until they have run. */
#include "loop/checkpoint.h"

#include <assert.h>
#include <rondo/tick.h>
#include <rondo/timer.h>
#include <stdlib.h>

#include "loop/dispatch.h"

enum { FIRST_CAPACITY = 64 };

static queued_call *queue_at(const call_queue *queue, size_t position) {
  return &queue->calls[position & (queue->capacity - 1)];
}

static bool queue_empty(const call_queue *queue) { return queue->head == queue->tail; }

static int queue_grow(call_queue *queue) {
  size_t capacity = queue->capacity ? queue->capacity * 2 : FIRST_CAPACITY;
  queued_call *calls = reallocarray(queue->calls, capacity, sizeof *calls);
  if (!calls) return -ENOMEM;
  /* The mask gains one bit, so each call either stays or moves up by the old capacity. */
  for (size_t position = queue->head; position != queue->tail; position++)
    if (position & queue->capacity)
      calls[position & (capacity - 1)] = calls[position & (queue->capacity - 1)];
  queue->calls = calls;
  queue->capacity = capacity;
  return 0;
}

static int queue_make_room(call_queue *queue) {
  return queue->tail - queue->head + queue->reserved < queue->capacity ? 0 : queue_grow(queue);
}

static void queue_push(rondo_loop *loop, call_queue *queue, queued_call call) {
  assert(queue->tail - queue->head + queue->reserved < queue->capacity);
  *queue_at(queue, queue->tail++) = call;
  loop->checkpoint.due = true;
}

static bool may_run(const call_queue *queue, const queue_limit *limit) {
  return !queue_empty(queue) && (!limit || limit->left);
}

/* Always inlined, so that the checks of `limit` are compiled out where it is NULL. */
static inline __attribute__((always_inline)) void queue_drain(rondo_loop *loop, call_queue *queue,
                                                              rondo_kind kind, queue_limit *limit) {
  while (may_run(queue, limit)) {
    if (limit) limit->left--;
    queued_call call = *queue_at(queue, queue->head++);
    if (kind == RONDO_KIND_MICROTASK && call.is_step) {
      queue->reserved++;
      call.fn(call.context);
    } else {
      DISPATCH_QUEUED(loop, kind, call.from, call.fn, call.context);
    }
  }
}

bool checkpoint_has_calls(const checkpoint *checkpoint) {
  return !queue_empty(&checkpoint->ticks) || !queue_empty(&checkpoint->microtasks);
}

/* Returns false if the limits have left calls in a queue. */
static inline __attribute__((always_inline)) bool drain_queues(rondo_loop *loop,
                                                               queue_limit *tick_limit,
                                                               queue_limit *microtask_limit) {
  checkpoint *checkpoint = &loop->checkpoint;
  for (;;) {
    queue_drain(loop, &checkpoint->ticks, RONDO_KIND_TICK, tick_limit);
    queue_drain(loop, &checkpoint->microtasks, RONDO_KIND_MICROTASK, microtask_limit);
    if (checkpoint->hook) checkpoint->hook(checkpoint->hook_context);
    if (may_run(&checkpoint->ticks, tick_limit) ||
        may_run(&checkpoint->microtasks, microtask_limit))
      continue;
    if (checkpoint_has_calls(checkpoint)) return false;
    void (*when_drained)(rondo_loop *) = checkpoint->when_drained;
    if (!when_drained) break;
    checkpoint->when_drained = NULL;
    when_drained(loop);
  }
  /* An engine does not tell us when it queues a job, so with a hook a checkpoint is always due. */
  checkpoint->due = checkpoint->hook != NULL;
  return true;
}

/* This immediate only forces another turn. The checkpoints of that turn run the calls. */
static void resume_queues(void *checkpoint) {
  ((struct checkpoint *)checkpoint)->will_resume = false;
}

static __attribute__((noinline)) void run_within_limits(rondo_loop *loop) {
  checkpoint *checkpoint = &loop->checkpoint;
  if (checkpoint->limited_turn != loop->metrics.turns) {
    checkpoint->limited_turn = loop->metrics.turns;
    checkpoint->tick_limit.left = checkpoint->tick_limit.most;
    checkpoint->microtask_limit.left = checkpoint->microtask_limit.most;
  }
  if (!drain_queues(loop, &checkpoint->tick_limit, &checkpoint->microtask_limit) &&
      !checkpoint->will_resume)
    checkpoint->will_resume = rondo_set_immediate(loop, resume_queues, checkpoint) > 0;
}

__attribute__((noinline)) void checkpoint_run(rondo_loop *loop) {
  if (__builtin_expect(loop->checkpoint.limited, 0))
    run_within_limits(loop);
  else
    drain_queues(loop, NULL, NULL);
}

void checkpoint_after_callback(rondo_loop *loop) {
  if (!(loop->flags & RONDO_LOOP_CHECKPOINT_PER_PHASE)) checkpoint_run(loop);
}

void checkpoint_when_drained(rondo_loop *loop, void (*fn)(rondo_loop *loop)) {
  assert(!loop->checkpoint.when_drained || loop->checkpoint.when_drained == fn);
  loop->checkpoint.when_drained = fn;
  loop->checkpoint.due = true;
}

void checkpoint_destroy(checkpoint *checkpoint) {
  free(checkpoint->ticks.calls);
  free(checkpoint->microtasks.calls);
}

int microtask_reserve(rondo_loop *loop) {
  int error = queue_make_room(&loop->checkpoint.microtasks);
  if (!error) loop->checkpoint.microtasks.reserved++;
  return error;
}

void microtask_unreserve(rondo_loop *loop) {
  assert(loop->checkpoint.microtasks.reserved > 0);
  loop->checkpoint.microtasks.reserved--;
}

void microtask_queue_step(rondo_loop *loop, rondo_fn step, void *context) {
  microtask_unreserve(loop);
  queue_push(loop, &loop->checkpoint.microtasks, (queued_call){step, context, 0, true});
}

static int queue_call(rondo_loop *loop, rondo_kind kind, rondo_fn fn, void *context) {
  int error = fn ? loop_check(loop) : -EINVAL;
  if (error) return error;
  checkpoint *checkpoint = &loop->checkpoint;
  call_queue *queue = kind == RONDO_KIND_TICK ? &checkpoint->ticks : &checkpoint->microtasks;
  error = queue_make_room(queue);
  if (!error) queue_push(loop, queue, (queued_call){fn, context, origin_here(loop, kind), false});
  return error;
}

int rondo_next_tick(rondo_loop *loop, rondo_fn fn, void *context) {
  return queue_call(loop, RONDO_KIND_TICK, fn, context);
}

int rondo_queue_microtask(rondo_loop *loop, rondo_fn fn, void *context) {
  return queue_call(loop, RONDO_KIND_MICROTASK, fn, context);
}

static queue_limit limit_of(uint64_t most) {
  return most ? (queue_limit){most, most} : (queue_limit){UINT64_MAX, UINT64_MAX};
}

int rondo_set_queue_limits(rondo_loop *loop, uint64_t max_ticks, uint64_t max_microtasks) {
  int error = loop_check(loop);
  if (error) return error;
  checkpoint *checkpoint = &loop->checkpoint;
  checkpoint->limited = max_ticks || max_microtasks;
  checkpoint->tick_limit = limit_of(max_ticks);
  checkpoint->microtask_limit = limit_of(max_microtasks);
  return 0;
}

int rondo_set_checkpoint_hook(rondo_loop *loop, rondo_fn drain, void *context) {
  int error = loop_check(loop);
  if (error) return error;
  loop->checkpoint.hook = drain;
  loop->checkpoint.hook_context = context;
  loop->checkpoint.due = true;
  return 0;
}
