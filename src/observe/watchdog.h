/* What the other guards tell the watchdog. watchdog.c says how it works. */
#ifndef OBSERVE_WATCHDOG_H
#define OBSERVE_WATCHDOG_H

#include <rondo/guard.h>

#include "observe/recorder.h"

typedef struct watchdog_tasks {
  rondo_time threshold; /* with RONDO_NEVER it only samples */
  bool warns_of_loading;
  recorder *recorder; /* gets the samples and the stalls; or NULL */
} watchdog_tasks;

/* For the flags of `rondo run`. The recorder must have been started first. */
int watchdog_start(rondo_loop *loop, const watchdog_tasks *tasks);

/* The loop's engine has come or gone. */
void watchdog_follow_engine(rondo_loop *loop);

/* An engine cannot be sampled while it waits for a loop within its own, as Node does in execSync.
 * This takes a sample now, which stands for as long as `inner` exists. */
void watchdog_enclose(rondo_loop *outer, rondo_loop *inner);

#endif
