/* Asks /proc what the threads of the world are doing. Virtual time may pass only while none of them
 * could answer first. A process that is not on rondo, such as a shell, is called foreign. */
#ifndef SCHEDULE_THREAD_SCAN_H
#define SCHEDULE_THREAD_SCAN_H

#include "schedule/world.h"

typedef struct thread_scan {
  bool busy;            /* a thread other than the caller runs, or could */
  bool foreign_sleeper; /* a foreign process waits, perhaps for a time or for the network */
  bool foreign_reader;  /* one waits for input, which any actor may give it */
  bool has_foreign;
  rondo_time cpu; /* that the busy threads have used in their lives */
} thread_scan;

/* With `skip_waiting`, actors that wait for the permit do not count. */
thread_scan scan_world(bool skip_waiting);

/* The same for the other threads of this process. */
thread_scan scan_own_threads(void);

typedef struct thread_facts {
  char state; /* as ps shows it; 0 if the thread has ended */
  int parent;
  rondo_time cpu;
} thread_facts;

thread_facts thread_inspect(int pid, int tid);

/* Measures how long threads have been busy. It goes by their CPU time, so that a loaded machine
 * gives the same answer. Zeroed, it is ready for use. */
typedef struct busy_meter {
  rondo_time began, last_cpu, used;
} busy_meter;

/* For how long the virtual clock stands still for a busy thread. */
#define BUSY_LIMIT (500 * RONDO_MILLISECOND)

/* Takes the `cpu` of a scan, and gives whether the threads have now been busy for `limit`. */
bool busy_for(busy_meter *meter, rondo_time cpu, rondo_time limit);

#endif
