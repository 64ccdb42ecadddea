/* Stops a job between two of its steps, such as the creation of a copy and its filling. */
#ifndef SCHEDULE_JOB_STEPS_H
#define SCHEDULE_JOB_STEPS_H

#include <rondo/file_op.h>

#include "pool/job.h"

/* For the loop's thread, which waits for `job` from now on. NULL when it no longer does. */
void steps_watch(const rondo_job *job);

bool steps_has_stopped(const rondo_job *job);
void steps_resume(const rondo_job *job);

/* At exit: whichever job has stopped goes on, and no other stops. */
void steps_end(void);

/* For the job's thread. The first says that it is half done. So is one that has changed a file, and
 * begins another operation. */
void steps_between(void);
void steps_before_file(const rondo_file_op *op);

#endif
