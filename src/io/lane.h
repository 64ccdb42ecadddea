/* A first-in, first-out queue of jobs, and the threads that serve it. */
#ifndef IO_LANE_H
#define IO_LANE_H

#include <pthread.h>
#include <stdalign.h>

#include "base/atomic_stack.h"
#include "loop/result.h"

typedef struct lane {
  /* What a loop touches to start a job. */
  alignas(64) atomic_stack incoming;
  /* Whether a new job will be noticed without any wake-up. Written under the lock. */
  alignas(64) atomic_bool attended;
  atomic_bool closed;

  alignas(64) pthread_mutex_t lock;
  list queue;
  list slow;     /* lookups that wait because they have their share of the threads */
  list workers;  /* all of them */
  list sleepers; /* the most recent first */
  unsigned threads, thread_limit, lookups, lookup_limit;
  unsigned awake;     /* running a job or searching */
  unsigned searching; /* awake without a job: spinning, or just roused */
  bool standby;       /* a sleeper looks in at short intervals */
  bool draining;      /* it is closed, but its threads still take what is queued */
  uint64_t taken;
  const char *thread_name;
  pthread_cond_t job_ended; /* signalled only once the lane is closed */
} lane;

void lane_init(lane *lane, unsigned threads, unsigned lookup_limit, const char *thread_name);

/* -EAGAIN if the lane has no thread and cannot start one, -ESHUTDOWN if it is closed. */
int lane_submit(lane *lane, rondo_job *job);

/* Posts the job's result as cancelled. -EBUSY if it has begun. */
int lane_cancel(lane *lane, rondo_job *job);

/* What becomes of CPU work that has not begun. */
typedef enum queued_work {
  WORK_DROPPED,
  WORK_LEFT_TO_THREADS, /* only for a lane that has no other kind of job */
  WORK_DONE_BY_CALLER,
} queued_work;

/* Applies the rule for exit. */
void lane_close(lane *lane, queued_work work);

/* In the child of a fork, with the lock held from before it: cancels every job, running or not, and
 * forgets the threads. */
void lane_abandon(lane *lane);

#endif
