/* The tick and microtask queues, and the checkpoint that drains them. */
#ifndef LOOP_CHECKPOINT_H
#define LOOP_CHECKPOINT_H

#include <rondo/types.h>

#include "loop/origin.h"

typedef struct queued_call {
  rondo_fn fn;
  void *context;
  origin from;
  bool is_step;
} queued_call;

/* A ring whose capacity is a power of two. */
typedef struct call_queue {
  queued_call *calls;
  size_t head, tail, capacity;
  size_t reserved; /* places that are promised to later pushes */
} call_queue;

typedef struct queue_limit {
  uint64_t most, left; /* for a turn */
} queue_limit;

typedef struct checkpoint {
  bool due; /* a checkpoint would have something to do */
  bool limited;
  call_queue ticks, microtasks;
  rondo_fn hook;
  void *hook_context;
  void (*when_drained)(rondo_loop *loop);
  queue_limit tick_limit, microtask_limit;
  uint64_t limited_turn; /* the one that the limits have counted */
  bool will_resume;      /* an immediate is set for the calls that they held back */
} checkpoint;

/* Whether a tick or a microtask is queued. */
bool checkpoint_has_calls(const checkpoint *checkpoint);

void checkpoint_run(rondo_loop *loop);
void checkpoint_after_callback(rondo_loop *loop);
void checkpoint_destroy(checkpoint *checkpoint);

/* Has `fn` called once, when both queues are next empty. The checkpoint goes on after it. */
void checkpoint_when_drained(rondo_loop *loop, void (*fn)(rondo_loop *loop));

/* A step is a microtask of the library's own, which must not fail when its time comes. It is not
 * dispatched, so that it can dispatch the user's function itself. It takes a place that was
 * reserved early; once it runs the place is reserved again, until it is given back. */
int microtask_reserve(rondo_loop *loop);
void microtask_unreserve(rondo_loop *loop);
void microtask_queue_step(rondo_loop *loop, rondo_fn step, void *context);

#endif
