/* The value of each choice: the schedule's decision if it has one, else its strategy's. Stored
 * tokens depend on all of this. */
#ifndef SCHEDULE_STRATEGY_H
#define SCHEDULE_STRATEGY_H

#include <rondo/schedule.h>

/* Gives whether the schedule has a decision. */
bool strategy_decided(uint32_t key, uint32_t *value);

/* Makes a choice between 0 and 1, and logs it. `spoils` says that 1 would use up the time for which
 * other events can be held back. */
bool strategy_flip(rondo_choice choice, bool spoils);

/* Fills in a value from 0 to `most`, and the flags. */
void strategy_count(rondo_choice *choice, uint32_t most);

/* Whether a job is to start later than the call. */
bool strategy_defers(uint32_t key, bool only_reads);

/* The value of a RONDO_CHOICE_SPLIT, for a read of at least 2 bytes. */
uint32_t strategy_split(uint32_t key, uint32_t size);

/* Of two events, that with the greater priority goes first. */
typedef uint64_t priority;

/* `age` rises with each operation of the loop, and `inherited` is of the callback that began it.
 * The first operation that a job's callback begins `continues` its chain. */
priority strategy_priority(uint32_t key, uint32_t age, priority inherited, bool continues);

/* The priority of an operation that is the far end of another, and so goes with its chain. */
priority strategy_follow(priority own, priority other);

/* What an operation's priority is worth for one event of it. */
priority strategy_standing(priority priority, rondo_choice_type type);

/* Whether an event waits for timers, immediates and other actors. */
bool strategy_waits(uint32_t key, priority priority, uint32_t waits_so_far);

/* The key of a decision that raises the rank of an operation, and of those that follow from it. */
uint32_t strategy_rank_key(uint32_t key);

#endif
