/* Bounds each wait of the load generator, so that a hang ends with a message that names it. */
#ifndef BENCH_WATCHDOG_H
#define BENCH_WATCHDOG_H

#include <sys/types.h>

/* Starts a thread that ends the process once one wait has lasted 10 seconds, or as many as
 * BENCH_PATIENCE says. */
void watchdog_start(void);

/* Names the process whose threads the message lists. */
void watchdog_follow(pid_t pid);

/* Begins a wait for `what`, and ends the one before. With NULL there is no bound. */
void waiting_for(const char *what);

#endif
