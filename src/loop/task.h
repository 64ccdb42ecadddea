/* A step of the library's own that waits for the pending or the close phase. */
#ifndef LOOP_TASK_H
#define LOOP_TASK_H

#include <rondo/types.h>

#include "base/list.h"

typedef struct task {
  list link;
  void (*run)(rondo_loop *loop, struct task *task);
} task;

static inline void task_init(task *task, void (*run)(rondo_loop *, struct task *)) {
  list_init(&task->link);
  task->run = run;
}

/* Queues the task for the next pending pass, unless it is queued already. */
void task_defer(rondo_loop *loop, task *task);

/* Queues the task for the next close phase, ahead of those that are there. */
void task_defer_to_close(rondo_loop *loop, task *task);

static inline void task_cancel(task *task) { list_remove(&task->link); }

/* Runs the tasks that are in `queue` now. */
void tasks_run(rondo_loop *loop, list *queue);

#endif
