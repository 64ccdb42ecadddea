/* The choices about what the program's own code reads from the clock. */
#ifndef SCHEDULE_CLOCK_READS_H
#define SCHEDULE_CLOCK_READS_H

#include "schedule/decisions.h"
#include "schedule/scheduler.h"

/* The keys of RONDO_CHOICE_DAY_END and _YEAR_END. Their value is twice the seconds from the start
 * of the run until midnight, plus 1 if that is the local one and not UTC's. */
enum { DAY_END_KEY = 0x646179, YEAR_END_KEY = 0x79656172 };

/* An entry of the log that tells of a gap between two reads of the date, and how to make a second
 * end in it: decide `amount` for the key `parent`; and 1 for the key `source` if it has one, since
 * the reads then fall in one millisecond. `action` is the gap's length in milliseconds, up to 255,
 * and `age` the seconds from the start of the run by which it is over. */
static inline bool choice_is_gap(const rondo_choice *choice) {
  return choice->type == RONDO_CHOICE_SECOND_END && !choice->value;
}

/* For a new world, after date_begin. */
void clock_reads_begin(world_state *world);

/* This thread's actor has set a scope. */
void clock_reads_enter_scope(void);

#endif
