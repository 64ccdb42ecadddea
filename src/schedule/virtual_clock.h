/* The world's clock. What decides an order is `now`, which moves only by the schedule. A reading
 * adds `read_offset` to it, which grows with each one, so that no two are the same. */
#ifndef SCHEDULE_VIRTUAL_CLOCK_H
#define SCHEDULE_VIRTUAL_CLOCK_H

#include <rondo/types.h>

/* What rondo_clock gives in a world. */
rondo_time clock_read(void);

/* Says that this actor has done something which it does in every replay, and which took so long. */
void clock_take_step(rondo_time duration);

/* Until this millisecond ends, an engine finds most of it gone. */
void clock_show_late(void);

/* Never moves it back. */
void clock_pass_until(rondo_time time);

/* Says that this thread is not in a busy wait. */
void clock_note_progress(void);

#endif
