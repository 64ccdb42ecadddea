/* The threads that all loops of a process share, and the queues of their jobs. */
#ifndef POOL_POOL_H
#define POOL_POOL_H

#include <sys/types.h>

#include "loop/result.h"

/* Starts the threads, if this is the process's first use of them. */
void pool_start(const rondo_loop *loop);

/* Queues a job, whose result then goes to its loop. -EAGAIN if the pool has no thread and cannot
 * start one, -ESHUTDOWN after pool_close. */
int pool_submit(rondo_job *job);

/* Posts the job's result as cancelled. -EBUSY if it has begun. */
int pool_cancel(rondo_job *job);

/* How many jobs of one lane run at a time. */
unsigned pool_size(void);

/* Whether a job that may touch files, of any loop, is queued or running. */
bool pool_has_file_jobs(void);

/* open(2), which gives a negative errno. If a job is stuck here at exit, because the path is a FIFO
 * or a device, exit does not wait for it. */
int pool_open(const char *path, int flags, mode_t mode);

/* The job that this thread of the pool runs, or NULL. */
const rondo_job *pool_job_of_thread(void);

/* Whether the pool has started, and whether it did so for a libuv program. */
bool pool_is_started(void);
bool pool_serves_libuv(void);

/* Waits for the jobs that exit must wait for, and drops the others. */
void pool_close(void);

#endif
