/* How a strategy orders the events that it has no decision for. Each operation gets a priority when
 * it begins, and of two events that with the greater one goes first. Stored tokens depend on this.
 */
#ifndef SCHEDULE_PRIORITY_H
#define SCHEDULE_PRIORITY_H

#include <rondo/schedule.h>

typedef uint64_t priority;

/* `age` rises with each operation of the loop, and `inherited` is of the callback that began it.
 * The first operation that a job's callback begins `continues` its chain. */
priority priority_of_operation(uint32_t key, uint32_t age, priority inherited, bool continues);

/* The priority of an operation that is the far end of another, and so goes with its chain. */
priority priority_following(priority own, priority other);

/* What an operation's priority is worth for one event of it. */
priority priority_of_event(priority own, rondo_choice_type type);

/* Whether an event also waits for timers, immediates and other actors. */
bool priority_yields(uint32_t key, priority own, uint32_t waits_so_far);

/* Whether a server's answer also waits while other callbacks go on, though not for timers. */
bool priority_answers_yield(void);

/* The key of a decision that raises the rank of an operation, and of those that follow from it. */
uint32_t priority_rank_key(uint32_t key);

#endif
