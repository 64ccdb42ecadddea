/* A file operation on a loop: inline if that is safe and keeps the usual order, else in the pool.
 */
#include "io/file_job.h"

#include "io/file_action.h"
#include "io/file_inline.h"
#include "io/schedule_hooks.h"
#include "pool/job.h"

/* About a millisecond of copying, after which timers and sockets get their turn. */
enum { TURN_BUDGET = 4 * 1024 * 1024 };

/* The result's place in an operation's `internal`. Until it has run, that says why it is pooled. */
enum { RESULT };

static void stop(rondo_loop *loop, void *state) {
  (void)loop;
  slab_destroy(&((file_service *)state)->requests);
}

file_service *file_service_of(rondo_loop *loop) {
  static const service_type type = {SERVICE_FILES, sizeof(file_service), .stop = stop};
  service *files = &loop->services[SERVICE_FILES];
  return files->state || service_start(loop, &type) == 0 ? files->state : NULL;
}

static int64_t try_inline(rondo_loop *loop, file_service *files, rondo_file_op *op) {
  if (!job_may_run_inline(loop)) return FILE_MAY_BLOCK;
  if (files->budget_turn != loop->metrics.turns + 1) {
    files->budget_turn = loop->metrics.turns + 1;
    files->budget = TURN_BUDGET;
  }
  return file_inline(op, &files->budget);
}

int rondo_file_start(rondo_loop *loop, rondo_job *job, rondo_file_op *op, rondo_fn work,
                     rondo_status_fn done) {
  int status = loop_check(loop);
  if (status) return status;
  const file_action *action = file_action_of(op);
  if (!action || !job || !work || !done) return -EINVAL;
  file_service *files = file_service_of(loop);
  if (!files) return -ENOMEM;
  if (!(action->traits & NEEDS_OUT)) op->out = NULL;

  bool changes = file_op_changes(op);
  if (io_hooks) io_hooks->describe_job(loop, op);
  op->internal[RESULT] = changes ? FILE_MAY_BLOCK : try_inline(loop, files, op);
  if (op->internal[RESULT] <= FILE_MOUNT_UNKNOWN)
    return job_start(loop, job, changes ? JOB_FILE_CHANGE : JOB_FILE_READ, RONDO_KIND_FILE, work,
                     done);
  job_finish_inline(loop, job, RONDO_KIND_FILE, done);
  return 0;
}

void rondo_file_work(rondo_file_op *op) {
  if (op->internal[RESULT] == FILE_MOUNT_UNKNOWN) file_inline_prepare(op);
  op->internal[RESULT] = rondo_file_run(op);
}

int64_t rondo_file_end(rondo_loop *loop, rondo_file_op *op, int status) {
  (void)loop;
  return status ? status : op->internal[RESULT];
}
