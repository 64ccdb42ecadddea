/* The world's clock. What decides an order is `now`, which moves only by the schedule. A reading
 * adds `creep` to it, which grows with each one, so that no two are the same. */
#ifndef SCHEDULE_VIRTUAL_CLOCK_H
#define SCHEDULE_VIRTUAL_CLOCK_H

#include <rondo/types.h>

/* Never moves it back. */
void clock_pass_until(rondo_time time);

/* Says that this thread is not in a busy wait. */
void clock_note_progress(void);

#endif
