/* The exits of children. One that has ended stays a zombie until its exit is chosen. */
#include <stdlib.h>
#include <sys/wait.h>

#include "schedule/next_actor.h"
#include "schedule/scheduler.h"

typedef struct held_child {
  held_event event;
  pid_t pid;
  task *collect;
} held_child;

static held_child *child_at(list *node) { return CONTAINER_OF(node, held_child, event.peers); }

void children_add(rondo_loop *loop, pid_t pid, task *collect) {
  scheduler *self = scheduler_of(loop);
  held_child *child = self ? malloc(sizeof *child) : NULL;
  if (!child) return;
  *child = (held_child){.pid = pid, .collect = collect};
  scheduler_begin(self, &child->event, KEY_CHILD, RONDO_KIND_PROCESS);
  list_append(&self->children, &child->event.peers);
  self->has_spawned = true;
  file_dates_note_change();
  if (!this_actor->launcher) world_mark(RONDO_WORLD_STRANGERS);
  arrival_note_child(pid, child->event.source.place);
}

bool children_include(rondo_loop *loop, pid_t pid) {
  if (!loop->scheduler) return false;
  LIST_EACH (node, &loop->scheduler->children)
    if (child_at(node)->pid == pid) return true;
  return false;
}

void children_hold(scheduler *self) {
  LIST_EACH (node, &self->children) {
    held_event *event = &child_at(node)->event;
    siginfo_t end = {0};
    if (list_linked(&event->link)) continue;
    if (waitid(P_PID, (id_t)child_at(node)->pid, &end, WEXITED | WNOHANG | WNOWAIT) || end.si_pid)
      event_hold(self, event, RONDO_CHOICE_EXIT, event->source.key);
  }
}

void child_release(held_event *event, poll_event *next) {
  list_remove(&event->peers);
  next->type = POLL_TASK;
  next->task = ((held_child *)event)->collect;
}
