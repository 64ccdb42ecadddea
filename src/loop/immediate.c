#include "loop/immediate.h"

#include "loop/dispatch.h"

static rondo_id queue(rondo_loop *loop, list *queue, rondo_kind kind, rondo_fn fn, void *context) {
  rondo_timer *record = fn ? record_create(loop, kind, fn, context) : NULL;
  if (!record) return fn ? -ENOMEM : -EINVAL;
  record->from = origin_here(loop, kind);
  record_set_active(loop, record, kind == RONDO_KIND_IMMEDIATE);
  list_append(queue, &record->entry.link);
  return record_id(loop, record);
}

static __attribute__((noinline)) void run_queue(rondo_loop *loop, list *queue, bool keep) {
  list batch;
  list_move(&batch, queue);
  for (list *node; (node = list_shift(&batch));) {
    rondo_timer *record = CONTAINER_OF(node, rondo_timer, entry.link);
    rondo_timer call = *record;
    if (keep)
      list_append(queue, node);
    else
      record_destroy(loop, record);
    DISPATCH(loop, call.kind, call.from, call.fn, call.context);
  }
}

void immediates_run(rondo_loop *loop) { run_queue(loop, &loop->timers.immediates, false); }

void before_exit_hooks_run(rondo_loop *loop) { run_queue(loop, &loop->timers.before_exit, true); }

void exit_hooks_run(rondo_loop *loop) { run_queue(loop, &loop->timers.exit, false); }

rondo_id rondo_set_immediate(rondo_loop *loop, rondo_fn fn, void *context) {
  int error = loop_check(loop);
  return error ? error : queue(loop, &loop->timers.immediates, RONDO_KIND_IMMEDIATE, fn, context);
}

rondo_id rondo_on_before_exit(rondo_loop *loop, rondo_fn fn, void *context) {
  int error = loop_check(loop);
  return error ? error : queue(loop, &loop->timers.before_exit, RONDO_KIND_EXIT, fn, context);
}

rondo_id rondo_on_exit(rondo_loop *loop, rondo_fn fn, void *context) {
  int error = loop_check(loop);
  return error ? error : queue(loop, &loop->timers.exit, RONDO_KIND_EXIT, fn, context);
}
