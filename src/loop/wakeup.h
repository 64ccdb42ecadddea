#ifndef LOOP_WAKEUP_H
#define LOOP_WAKEUP_H

#include <rondo/wakeup.h>

/* Runs the wake-ups that were sent, in the order in which they were made, and gives their number.
 */
size_t wakeups_run(rondo_loop *loop);

/* Those that the scheduler holds do not run until they are released. */
bool wakeups_are_held(rondo_loop *loop);
void wakeups_release(rondo_loop *loop);

/* Forgets the sends that other threads were making at a fork. */
void wakeups_revive(rondo_loop *loop);

#endif
