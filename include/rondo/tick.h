/* The two queues. After the main code and after every callback comes a checkpoint: all ticks, then
 * all microtasks, again until both queues are empty. */
#ifndef RONDO_TICK_H
#define RONDO_TICK_H

#include <rondo/types.h>

RONDO_API int rondo_next_tick(rondo_loop *loop, rondo_fn fn, void *context);
RONDO_API int rondo_queue_microtask(rondo_loop *loop, rondo_fn fn, void *context);

/* Lets timers and I/O through an endless chain. At most this many ticks, and this many microtasks,
 * run from one poll phase to the next; 0 is no limit, as at first. The rest wait in their order,
 * and keep the loop alive. The other queue goes on meanwhile, and after exit hooks there is no
 * limit. */
RONDO_API int rondo_set_queue_limits(rondo_loop *loop, uint64_t max_ticks, uint64_t max_microtasks);

/* Gives an embedded engine's job queue to the checkpoint. `drain` is called after the microtasks of
 * each round, and must run the engine's jobs until none is left. NULL removes the hook. */
RONDO_API int rondo_set_checkpoint_hook(rondo_loop *loop, rondo_fn drain, void *context);

#endif
