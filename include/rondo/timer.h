/* Timers and immediates. Starting, restarting and cancelling take constant time.
 *
 * A timer runs in the timers phase, never before its deadline. Deadlines are rounded up to
 * RONDO_TIMER_GRAIN, and one that comes from a delay may be one grain later. Timers that are then
 * due together run in the order they were started. One that is started during the timers phase
 * waits for the next turn. A delay of more than 833 days never ends. */
#ifndef RONDO_TIMER_H
#define RONDO_TIMER_H

#include <rondo/types.h>

#define RONDO_TIMER_GRAIN (RONDO_MILLISECOND / 64)

/* As in Node, a delay of less than 1 is 1. An interval counts from the start of each callback, or
 * from the last timer of the same delay that the callback starts, which thus runs first. */
RONDO_API rondo_id rondo_set_timeout(rondo_loop *loop, int64_t milliseconds, rondo_fn fn,
                                     void *context);
RONDO_API rondo_id rondo_set_interval(rondo_loop *loop, int64_t milliseconds, rondo_fn fn,
                                      void *context);

/* A timer in nanoseconds, which repeats every `period` unless that is 0. */
RONDO_API rondo_id rondo_set_timer(rondo_loop *loop, rondo_time delay, rondo_time period,
                                   rondo_fn fn, void *context);

/* Starts a timer's delay, or its period, again from now. A timeout may restart itself from its own
 * callback. -ENOENT if it has finished. */
RONDO_API int rondo_restart(rondo_loop *loop, rondo_id timer);

/* Runs in the check phase. One that is set during that phase waits for the next turn. */
RONDO_API rondo_id rondo_set_immediate(rondo_loop *loop, rondo_fn fn, void *context);

/* Whether a timer or an immediate keeps the loop alive, as it does at first. -ENOENT if it has
 * finished. */
RONDO_API int rondo_set_ref(rondo_loop *loop, rondo_id id, bool referenced);

#endif
