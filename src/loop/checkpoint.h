/* The tick and microtask queues, and the checkpoint that drains them. */
#ifndef LOOP_CHECKPOINT_H
#define LOOP_CHECKPOINT_H

#include <rondo/types.h>

#include "loop/origin.h"

typedef struct queued_call {
  rondo_fn fn;
  void *context;
  origin from;
  bool is_step; /* see microtask_queue_step */
} queued_call;

/* A ring buffer whose capacity is a power of two. `head` and `tail` only grow, and are masked. */
typedef struct call_queue {
  queued_call *calls;
  size_t head, tail, capacity;
  size_t reserved; /* free slots that are kept for steps */
} call_queue;

typedef struct queue_limit {
  uint64_t most, left; /* how many calls may run in one turn, and still may in this one */
} queue_limit;

typedef struct checkpoint {
  bool due;     /* a checkpoint may have something to do */
  bool limited; /* rondo_set_queue_limits has set a limit */
  call_queue ticks, microtasks;
  rondo_fn hook; /* drains an engine's job queue */
  void *hook_context;
  void (*when_drained)(rondo_loop *loop);
  queue_limit tick_limit, microtask_limit;
  uint64_t limited_turn; /* the turn that `left` refers to */
  bool will_resume;      /* an immediate is set, to run the calls that the limits held back */
} checkpoint;

/* Whether a tick or a microtask is queued. */
bool checkpoint_has_calls(const checkpoint *checkpoint);

void checkpoint_run(rondo_loop *loop);
void checkpoint_after_callback(rondo_loop *loop);
void checkpoint_destroy(checkpoint *checkpoint);

/* Has `fn` called once, when both queues are next empty. The checkpoint goes on after it. */
void checkpoint_when_drained(rondo_loop *loop, void (*fn)(rondo_loop *loop));

/* A step is an internal microtask, such as a promise's reaction job. Queueing one must not fail, so
 * its owner reserves a slot in the queue beforehand. The step uses that slot while it is queued,
 * and the slot is reserved again when it runs, so one reservation serves any number of steps in a
 * row. Observers do not see a step, only the user's function that it dispatches. */
int microtask_reserve(rondo_loop *loop);
void microtask_unreserve(rondo_loop *loop);
void microtask_queue_step(rondo_loop *loop, rondo_fn step, void *context);

#endif
