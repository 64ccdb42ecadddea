/* What all contenders share: a workload's size, its inputs and the checks of its results. A
 * contender adds only the calls to its library. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>

#include "measure.h"

#define FILE_SIZE 4096
#define BLOCK_SIZE 65536
#define RESTARTS_PER_TURN 1000
#define LONGEST_SHORT_DELAY 50
#define HOUR_IN_MILLISECONDS 3600000

typedef struct workload {
  const char *name;
  void (*run)(void);
} workload;

/* Given on the command line. */
extern struct plan {
  long count;            /* operations in all */
  long width;            /* operations in flight, connections, or timers to restart */
  long pace;             /* milliseconds from one operation to the next, or 0 for at once */
  const char *directory; /* for the workload's files */
  char **command;        /* what follows "--" */
} plan;

/* Only the main loop's thread touches this. */
extern struct tally {
  _Alignas(64) long started;
  long finished;
  uint64_t checksum;
} tally;

/* Pseudo-random bytes, the same in every process: what files hold and bulk writes send. */
extern char block[BLOCK_SIZE];

/* Runs the workload that the command line names. The list ends with a NULL name. */
int workload_main(int argc, char **argv, const workload *workloads);

/* The measured part lies between these. The end checks that every operation finished, and prints.
 */
void workload_begin(void);
void workload_end(void);

/* Call when the workload holds the most memory. The time that this takes is not counted. */
void workload_note_memory(void);

/* Whether another operation is to be started. */
static inline bool operation_start(void) {
  if (tally.started == plan.count) return false;
  tally.started++;
  return true;
}

/* Whether that was the last one. */
static inline bool operation_finish(void) { return ++tally.finished == plan.count; }

/* A pseudo-random number below `bound`, which depends only on `key`. */
static inline long draw(uint64_t key, long bound) {
  key = (key + 1) * 0x9e3779b97f4a7c15;
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
  return (long)((key >> 32) * (uint64_t)bound >> 32);
}

/* Delays are in milliseconds. */
static inline long short_delay(long timer) { return draw(timer, LONGEST_SHORT_DELAY + 1); }
static inline long long_delay(long timer) { return 300000 + draw(~timer, 300000); }

static inline void timer_fired(long timer) {
  tally.checksum += (uint64_t)timer * (uint64_t)timer;
  operation_finish();
}

/* Ends a workload in which each timer had to fire once, and the last not before its time. */
void timers_end(void);

/* Restarts one turn's share of timers, which are picked at random, so that the loop's clock moves
 * between restarts as it does in a server. Gives whether all restarts are done. */
static inline bool restart_some(void (*restart)(long timer)) {
  for (int i = 0; i < RESTARTS_PER_TURN; i++) {
    restart(draw(tally.finished, plan.width));
    if (operation_finish()) return true;
  }
  return false;
}

/* A turn's two callbacks, which must alternate. The second gives whether this is the last turn. */
static inline void turn_idle(void) { tally.started++; }
static inline bool turn_check(void) {
  CHECK(tally.started == tally.finished + 1);
  return operation_finish();
}

/* Measures `ping` on this thread while `pong` runs on another, which calls pong_returned for each
 * wake-up until that gives true. */
void pingpong_run(void (*ping)(void), void (*pong)(void));
bool pong_returned(void);

/* Makes the file to read, and gives its path. */
const char *file_create(void);

/* Checks the FILE_SIZE bytes that a read gave, and spoils them for the next. */
void file_check(char *data, int64_t size_by_stat, int64_t size_read);

/* Zeroed memory that lasts until exit. */
void *allocate(long count, size_t size);

#endif
