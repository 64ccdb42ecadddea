/* CPU work with an id. */
#include "loop/dispatch.h"
#include "loop/ticket.h"
#include "pool/job.h"

typedef struct work {
  rondo_job job;
  rondo_fn run;
  rondo_status_fn done;
  void *context;
  rondo_id id;
} work;

static int start_service(rondo_loop *loop, void *works) {
  (void)loop;
  ((slab *)works)->size = sizeof(work);
  return 0;
}

static void stop_service(rondo_loop *loop, void *works) {
  (void)loop;
  slab_destroy(works);
}

static const service_type work_service = {
    .slot = SERVICE_JOBS, .size = sizeof(slab), .start = start_service, .stop = stop_service};

static void run_work(void *job) { ((work *)job)->run(((work *)job)->context); }

static void release(rondo_loop *loop, work *work) {
  if (work->id > 0) ticket_end(loop, work->id);
  slab_give(loop->services[SERVICE_JOBS].state, work);
}

static void finish_work(void *job, int status) {
  work ended = *(work *)job;
  release(ended.job.loop, job);
  callback_is(ended.job.loop, (callback_code)ended.done);
  if (ended.done) ended.done(ended.context, status);
}

rondo_id rondo_queue_work(rondo_loop *loop, rondo_fn run, rondo_status_fn done, void *context) {
  int error = run ? loop_check(loop) : -EINVAL;
  if (!error) error = service_start(loop, &work_service);
  if (error) return error;
  work *work = slab_take(loop->services[SERVICE_JOBS].state);
  if (!work) return -ENOMEM;
  work->run = run;
  work->done = done;
  work->context = context;
  rondo_id id = work->id = ticket_issue(loop, job_cancel, work);
  error = id < 0 ? (int)id
                 : job_start(loop, &work->job, JOB_CPU, RONDO_KIND_WORK, run_work, finish_work);
  if (error) release(loop, work);
  return error ? error : id;
}
