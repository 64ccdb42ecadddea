/* The way back for jobs: their results wait here, and run in poll. */
#ifndef LOOP_RESULT_H
#define LOOP_RESULT_H

#include <rondo/work.h>
#include <stdatomic.h>

#include "base/list.h"
#include "loop/origin.h"

/* No larger than 48 bytes, the spare room in a libuv request. */
struct rondo_job {
  list link; /* the pool's until the result is posted */
  rondo_loop *loop;
  rondo_fn work;
  rondo_status_fn done; /* gets the job as its context */
  origin from;
  atomic_uchar state; /* the pool's */
  uint8_t lane;       /* the pool's */
  uint8_t kind;       /* a rondo_kind */
  bool cancelled;
};

typedef struct results {
  list ready;       /* to run in this poll, oldest first */
  list fresh;       /* of jobs that ran on the loop's thread since the last poll */
  list held;        /* the same, from before the last poll */
} results;

void results_init(results *results);

/* Hands a finished or cancelled job back to its loop, from any thread. The job, and the loop, may be
 * gone by the time this returns. */
void result_post(rondo_job *job);

/* The same on the loop's own thread, for a job that never went to the pool. */
void result_post_inline(rondo_job *job);

/* Whether results_run has something without any news in the inbox. */
static inline bool results_waiting(const results *results) {
  return !list_empty(&results->ready) || !list_empty(&results->fresh) || !list_empty(&results->held);
}

/* Moves the results that this poll is to run to `ready`. `posted` says that the inbox has some, and
 * `busy` that the loop has other work at hand. */
void results_collect(rondo_loop *loop, bool posted, bool busy);

/* Runs their callbacks. Each ends one of loop->operations. */
void results_run(rondo_loop *loop);

#endif
