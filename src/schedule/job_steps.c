/* A pool thread stops only while the loop's thread waits for its job, and wakes that thread, which
 * then chooses when it goes on (jobs.c). One job of a process is stopped at a time, so that the
 * pool keeps its other threads. The lock guards all of this. */
#include "schedule/job_steps.h"

#include <pthread.h>

#include "io/file_action.h"
#include "loop/loop.h"
#include "pool/pool.h"
#include "schedule/world.h"

static struct {
  pthread_mutex_t lock;
  pthread_cond_t resumed;
  const rondo_job *watched, *stopped;
  bool has_changed_files, has_ended;
} steps = {.lock = PTHREAD_MUTEX_INITIALIZER, .resumed = PTHREAD_COND_INITIALIZER};

void steps_watch(const rondo_job *job) {
  if (!format_from(2) || pool_size() < 2) return;
  pthread_mutex_lock(&steps.lock);
  steps.watched = job;
  steps.has_changed_files = false;
  pthread_mutex_unlock(&steps.lock);
}

bool steps_has_stopped(const rondo_job *job) {
  pthread_mutex_lock(&steps.lock);
  bool has_stopped = steps.stopped == job;
  pthread_mutex_unlock(&steps.lock);
  return has_stopped;
}

void steps_resume(const rondo_job *job) {
  pthread_mutex_lock(&steps.lock);
  if (steps.stopped == job || steps.has_ended) steps.stopped = NULL;
  pthread_cond_broadcast(&steps.resumed);
  pthread_mutex_unlock(&steps.lock);
}

void steps_end(void) {
  pthread_mutex_lock(&steps.lock);
  steps.has_ended = true;
  pthread_mutex_unlock(&steps.lock);
  steps_resume(NULL);
}

static void stop(const rondo_job *job) {
  if (steps.stopped || steps.has_ended) return;
  steps.stopped = job;
  inbox_post(&job->loop->inbox, INBOX_RESULTS);
  while (steps.stopped == job) pthread_cond_wait(&steps.resumed, &steps.lock);
}

void steps_between(void) {
  const rondo_job *job = pool_job_of_thread();
  if (!job) return;
  pthread_mutex_lock(&steps.lock);
  if (job == steps.watched) stop(job);
  pthread_mutex_unlock(&steps.lock);
}

void steps_before_file(const rondo_file_op *op) {
  const rondo_job *job = pool_job_of_thread();
  if (!job || op->action == RONDO_FILE_CLOSE) return;
  pthread_mutex_lock(&steps.lock);
  if (job == steps.watched && steps.has_changed_files) stop(job);
  if (job == steps.watched) steps.has_changed_files = file_op_changes(op);
  pthread_mutex_unlock(&steps.lock);
}
