/* The bounds on delays. One event is at most max_delay late. The delays of a chain of events add up
 * only while that could change the order, which is when a timer is near, and only to a few times
 * max_delay. So a timeout that lies further off than that never fires because of them.
 *
 * Beyond that, a long delay lets events wait for a short timer of an engine's, which also says how
 * much delay its long timers can take (node/schedule/timers.js). */
#ifndef SCHEDULE_DELAY_H
#define SCHEDULE_DELAY_H

#include <rondo/types.h>

/* Until when an event can wait: its `hold_until`, or later with a long delay. */
rondo_time delay_limit(rondo_time hold_until);

/* Whether held events may wait for the sake of the timer at `deadline`. */
bool delay_is_possible(rondo_time deadline, rondo_time hold_until);

/* If so, moves the clock to it, or as far as they can wait. */
bool delay_toward(rondo_time deadline, rondo_time hold_until);

/* How long the loop itself may be held up now. */
rondo_time delay_longest_stall(void);
void delay_stall(rondo_time duration);
void delay_count_stall(rondo_time duration); /* that is over */

/* The allowance comes back as time passes, and at once when the next timer is far. */
void delay_refill(rondo_time idle);
void delay_review(rondo_time deadline);

#endif
