/* A job that has an id, at the start of a block from malloc. */
#ifndef POOL_NAMED_JOB_H
#define POOL_NAMED_JOB_H

#include <stdlib.h>

#include "loop/ticket.h"
#include "pool/job.h"

typedef struct named_job {
  rondo_job job;
  rondo_loop *loop;
  rondo_id id;
  void *context;
} named_job;

typedef int (*job_starter)(rondo_loop *loop, rondo_job *job, rondo_fn work, rondo_status_fn done);

/* Frees the block if it fails. Otherwise `done` calls named_job_end first, and frees it last. */
static inline rondo_id named_job_start(named_job *named, job_starter start, rondo_fn work,
                                       rondo_status_fn done) {
  rondo_id id = named->id = ticket_issue(named->loop, job_cancel, &named->job);
  int status = id < 0 ? (int)id : start(named->loop, &named->job, work, done);
  if (!status) return id;
  if (id > 0) ticket_end(named->loop, id);
  free(named);
  return status;
}

static inline void named_job_end(named_job *named) { ticket_end(named->loop, named->id); }

#endif
