/* The tick and microtask queues, and the checkpoint that drains them. */
#ifndef LOOP_CHECKPOINT_H
#define LOOP_CHECKPOINT_H

#include <rondo/types.h>

#include "loop/origin.h"

typedef struct queued_call {
  rondo_fn fn;
  void *context;
  origin from;
} queued_call;

/* A ring whose capacity is a power of two. */
typedef struct call_queue {
  queued_call *calls;
  size_t head, tail, capacity;
  size_t reserved; /* places that are promised to later pushes */
} call_queue;

typedef struct checkpoint {
  bool due; /* a checkpoint would have something to do */
  call_queue ticks, microtasks;
  rondo_fn hook;
  void *hook_context;
  void (*when_drained)(rondo_loop *loop);
} checkpoint;

/* Whether a tick or a microtask is queued. */
bool checkpoint_has_calls(const checkpoint *checkpoint);

void checkpoint_run(rondo_loop *loop);
void checkpoint_after_callback(rondo_loop *loop);
void checkpoint_destroy(checkpoint *checkpoint);

/* Has `fn` called once, when both queues are next empty. The checkpoint goes on after it. */
void checkpoint_when_drained(rondo_loop *loop, void (*fn)(rondo_loop *loop));

/* For a microtask that must not fail when its time comes: reserve its place early, and then either
 * queue it or give the place back. */
int microtask_reserve(rondo_loop *loop);
void microtask_unreserve(rondo_loop *loop);
void microtask_queue_reserved(rondo_loop *loop, rondo_fn fn, void *context, origin from);

#endif
