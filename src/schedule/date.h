/* The world's date, and when its clock must keep to real time. */
#ifndef SCHEDULE_DATE_H
#define SCHEDULE_DATE_H

#include "schedule/world.h"

/* Nanoseconds since 1970, as the kernel has them. A file gets the coarse one. */
rondo_time date_real(void);
rondo_time date_real_coarse(void);

/* The first new year after a date; or the first midnight that ends a day and no month, so that a
 * token which asks for it does the same on whichever day it is replayed. */
rondo_time date_midnight_after(rondo_time date, bool of_year, bool is_local);

/* Sets the date of a new world. */
void date_begin(world_state *world);

/* The world's date now, in whole milliseconds. Reading it changes nothing. */
rondo_time date_shown(void);

/* Says that the run talks to an outside server, whose clock is real. From now on the date is real
 * too, and the clock never moves faster than real time. */
void date_keep_real(void);

/* Whether the clock must not jump now: the date is real, an alarm is set, or the run has ended. */
bool date_needs_real_time(void);

/* With a real date: says that the clock has stood at `time` until now; and waits until it may show
 * `time`. */
void date_note_standstill(rondo_time time);
void date_keep_pace(rondo_time time);

/* Sleeps for a moment of real time, without being taken for blocked. */
void date_pause(void);

#endif
