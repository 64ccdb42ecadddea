/* The value of each choice: the schedule's decision if it has one, else its strategy's. Stored
 * tokens depend on all of this. */
#ifndef SCHEDULE_STRATEGY_H
#define SCHEDULE_STRATEGY_H

#include <rondo/schedule.h>

/* Gives whether the schedule has a decision. */
bool strategy_decided(uint32_t key, uint32_t *value);

/* Makes a choice between 0 and 1, and logs it. */
bool strategy_flip(rondo_choice choice);

/* Whether a job is to start later than the call. */
bool strategy_defers(uint32_t key, bool only_reads);

/* The value of a RONDO_CHOICE_SPLIT, for a read of at least 2 bytes. */
uint32_t strategy_split(uint32_t key, uint32_t size);

/* Of two events, that with the greater priority goes first. */
typedef uint64_t priority;

/* `age` rises with each operation of the loop; `inherited` is of the callback that began it. */
priority strategy_priority(uint32_t key, uint32_t age, priority inherited);

/* Whether an event waits for timers, immediates and other actors. */
bool strategy_waits(uint32_t key, priority priority, uint32_t waits_so_far);

/* The key of a decision that raises the rank of an operation, and of those that follow from it. */
uint32_t strategy_rank_key(uint32_t key);

#endif
