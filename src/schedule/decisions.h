/* A schedule as a value. */
#ifndef SCHEDULE_DECISIONS_H
#define SCHEDULE_DECISIONS_H

#include <rondo/schedule.h>

enum { LATEST_FORMAT = 2 };

/* Whether they are rondo_order_flags that go together. */
bool schedule_flags_are_valid(uint64_t flags);

bool schedule_is_valid(const rondo_schedule *schedule);

/* Copies no more than is in use. */
void schedule_copy(rondo_schedule *to, const rondo_schedule *from);

/* The decision with this key, or NULL. */
const rondo_decision *schedule_find(const rondo_schedule *schedule, uint32_t key);

#endif
