/* The way back for jobs: their results wait here, and run in poll. */
#ifndef LOOP_RESULT_H
#define LOOP_RESULT_H

#include <rondo/private/layer.h>
#include <stdatomic.h>

#include "base/atomic_stack.h"
#include "loop/origin.h"

/* What a job may do, which decides its lane in the pool and whether exit waits for it. */
typedef enum job_class {
  JOB_CPU,         /* only computes; exit waits if it is running */
  JOB_FILE_READ,   /* exit does not wait */
  JOB_FILE_CHANGE, /* exit waits, whether it is running or queued */
  JOB_LOOKUP,      /* exit does not wait */
  JOB_INLINE,      /* it ran on the loop's thread */
} job_class;

typedef enum job_queue_state { JOB_OUT_OF_QUEUE, JOB_BEHIND_LIMIT, JOB_READY } job_queue_state;

/* No larger than 48 bytes, the spare room in a libuv request. */
struct rondo_job {
  list link; /* the pool's until the result is posted */
  rondo_loop *loop;
  union {
    rondo_fn work;
    rondo_time ended; /* of JOB_INLINE */
  };
  rondo_status_fn done; /* gets the job as its context */
  origin from;
  uint8_t state; /* a job_queue_state, under the pool's lock */
  bool cancelled;
  uint8_t class; /* a job_class */
  uint8_t kind;  /* a rondo_kind */
};

typedef struct results {
  list ready;             /* to run in this poll, oldest first */
  list fresh;             /* of jobs that ran on the loop's thread since the last poll */
  list held;              /* those that the last poll held back */
  size_t pooled, inlined; /* jobs whose callback has not run yet */
  bool inline_first;      /* no descriptor was ready when the oldest of `fresh` ended */
} results;

void results_init(results *results);

/* Hands a finished or cancelled job back to its loop, from any thread, in two steps, of which the
 * first may be taken under a lock. The job may be gone after the first, and the loop after the
 * second. result_push gives the loop to tell, or NULL if it knows already. */
rondo_loop *result_push(rondo_job *job);
void result_announce(rondo_loop *loop);

/* Takes a job that has just run on the loop's thread. */
void result_add_inline(rondo_loop *loop, rondo_job *job);

/* Whether libuv would give the waiting inline results before the descriptors that are ready. */
bool results_come_first(rondo_loop *loop);

/* Whether poll has results to run without any news in the inbox. */
static inline bool results_waiting(const results *results) {
  return !list_empty(&results->ready) || !list_empty(&results->fresh) ||
         !list_empty(&results->held);
}

/* Moves the results that this poll is to run to `ready`. `posted` says that the inbox has some, and
 * `busy` that the loop has other work at hand. */
void results_collect(rondo_loop *loop, bool posted, bool busy);

/* Runs their callbacks, and gives their number. Each ends one of loop->operations. */
size_t results_run(rondo_loop *loop);
void result_run(rondo_loop *loop, rondo_job *job);

#endif
