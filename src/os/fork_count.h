/* Tells the child of a fork from its parent without a system call. */
#ifndef OS_FORK_COUNT_H
#define OS_FORK_COUNT_H

/* Greater in a child than in its parent. Only a new child writes it, while it has one thread, so
 * any thread may read it. */
extern __attribute__((visibility("hidden"))) unsigned fork_count;

/* Starts the counting. Any thread may call this, any number of times. */
void fork_count_start(void);

#endif
