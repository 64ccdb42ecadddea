/* The two queues. After the main code and after every callback comes a checkpoint: all ticks, then
 * all microtasks, again until both queues are empty. */
#ifndef RONDO_TICK_H
#define RONDO_TICK_H

#include <rondo/types.h>

RONDO_API int rondo_next_tick(rondo_loop *loop, rondo_fn fn, void *context);
RONDO_API int rondo_queue_microtask(rondo_loop *loop, rondo_fn fn, void *context);

/* Gives an embedded engine's job queue to the checkpoint. `drain` is called after the microtasks of
 * each round, and must run the engine's jobs until none is left. NULL removes the hook. */
RONDO_API int rondo_set_checkpoint_hook(rondo_loop *loop, rondo_fn drain, void *context);

#endif
