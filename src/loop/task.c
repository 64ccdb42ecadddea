#include "loop/task.h"

#include "loop/loop.h"

void task_defer(rondo_loop *loop, task *task) {
  if (!list_linked(&task->link)) list_append(&loop->pending, &task->link);
}

void task_defer_to_close(rondo_loop *loop, task *task) {
  list_prepend(&loop->closing, &task->link);
}

__attribute__((noinline)) void tasks_run(rondo_loop *loop, list *queue) {
  list batch;
  list_move(&batch, queue);
  for (list *node; (node = list_shift(&batch));) {
    task *next = CONTAINER_OF(node, task, link);
    next->run(loop, next);
  }
}
