/* Waking a sleeping thread costs far more than a short wait. So a thread whose recent waits were
 * short spins before it sleeps: for a few microseconds on the CPU, and then yielding it between
 * checks. A thread whose waits are long, or that shares its CPU with other work, does not spin. */
#ifndef OS_SPIN_H
#define OS_SPIN_H

#include <stdbool.h>
#include <stdint.h>

/* One thread's history, which only that thread touches. Zeroed, it is ready for use. */
typedef struct spinner {
  unsigned short_waits;
  unsigned busy_waits_to_skip, busy_wait_backoff;
} spinner;

typedef struct spin_wait {
  bool (*arrived)(void *context);
  void *context;
  uint64_t limit; /* nanoseconds */
  /* One thing is expected, which is worth seeing at once. To look that often for a stream of things
   * would slow their sender, and break up their batches. */
  bool for_one;
} spin_wait;

/* If history says that it pays, spins until `arrived` is true. Gives whether it is. */
bool spin_until(spinner *spinner, const spin_wait *wait);

/* Reports a sleep: how many nanoseconds it took, and whether another thread's news ended it. */
void spin_note_sleep(spinner *spinner, uint64_t slept, bool by_thread);

#endif
