/* A file operation on a loop: inline if that is safe and keeps the usual order, else in the pool.
 */
#include "io/file_job.h"

#include <fcntl.h>

#include "io/file_action.h"
#include "io/job.h"
#include "schedule/hooks.h"

/* About a millisecond of copying, after which timers and sockets get their turn. */
enum { TURN_BUDGET = 4 * 1024 * 1024 };

/* The places in an operation's `internal`. Until it has run, RESULT says why it is in the pool. */
enum { RESULT, POOLED };

static void stop(rondo_loop *loop, void *state) {
  (void)loop;
  slab_destroy(&((file_service *)state)->requests);
}

file_service *file_service_of(rondo_loop *loop) {
  static const service_type type = {SERVICE_FILES, sizeof(file_service), .stop = stop};
  service *files = &loop->services[SERVICE_FILES];
  return files->state || service_start(loop, &type) == 0 ? files->state : NULL;
}

/* The count in which a pooled operation stands, or NULL. The pool itself counts those that change
 * files. An open is not among them because exit must not wait for one. */
static uint32_t *count_for(file_service *files, const rondo_file_op *op) {
  if (op->action == RONDO_FILE_OPEN)
    return op->flags & (O_CREAT | O_TRUNC) ? &files->creating_opens : NULL;
  if (op->path || op->action == RONDO_FILE_READDIR || op->action == RONDO_FILE_CLOSEDIR)
    return NULL;
  return &files->pooled_by_fd[(unsigned)op->fd % FILE_FD_SLOTS];
}

static int64_t try_inline(rondo_loop *loop, file_service *files, rondo_file_op *op) {
  const uint32_t *ahead = count_for(files, op);
  if (files->creating_opens || (ahead && *ahead) || !job_may_run_inline(loop))
    return FILE_MAY_BLOCK;
  if (files->budget_turn != loop->metrics.turns + 1) {
    files->budget_turn = loop->metrics.turns + 1;
    files->inlining.budget = TURN_BUDGET;
  }
  return file_inline(op, &files->inlining);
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

  bool changes = action->traits & CHANGES_FILES;
  bool may_inline = !changes;
  if (scheduled(loop)) {
    schedule_describe_file(loop, op);
    may_inline = false;
  }
  op->internal[RESULT] = !may_inline ? FILE_MAY_BLOCK : try_inline(loop, files, op);
  op->internal[POOLED] = op->internal[RESULT] <= FILE_MOUNT_UNKNOWN;
  if (!op->internal[POOLED]) {
    job_finish_inline(loop, job, RONDO_KIND_FILE, done);
    return 0;
  }
  uint32_t *count = count_for(files, op);
  status =
      job_start(loop, job, changes ? LANE_FILE_WRITE : LANE_FILE_READ, RONDO_KIND_FILE, work, done);
  if (!status && count) ++*count;
  return status;
}

void rondo_file_work(rondo_file_op *op) {
  if (op->internal[RESULT] == FILE_MOUNT_UNKNOWN) file_inline_prepare(op);
  op->internal[RESULT] = rondo_file_run(op);
}

int64_t rondo_file_end(rondo_loop *loop, rondo_file_op *op, int status) {
  if (op->internal[POOLED]) {
    uint32_t *count = count_for(loop->services[SERVICE_FILES].state, op);
    if (count) --*count;
    op->internal[POOLED] = false;
  }
  return status ? status : op->internal[RESULT];
}
