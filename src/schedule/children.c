/* The exits of children. One that has ended stays a zombie until its exit is chosen.
 *
 * libuv takes SIGCHLD last in a poll, and so reads what a child has left in its pipes first. But it
 * then collects all that have ended, so a second child's signal may bring an exit forward. */
#include <stdlib.h>
#include <sys/wait.h>

#include "schedule/next_actor.h"
#include "schedule/scheduler.h"

typedef struct held_child {
  held_event event;
  pid_t pid;
  task *collect;
  bool shares_signal;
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
  preemption_point(self);
}

bool children_include(rondo_loop *loop, pid_t pid) {
  if (!loop->scheduler) return false;
  LIST_EACH (node, &loop->scheduler->children)
    if (child_at(node)->pid == pid) return true;
  return false;
}

static bool has_ended(pid_t pid) {
  siginfo_t end = {0};
  return waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) || end.si_pid;
}

void children_hold(scheduler *self) {
  unsigned ended = 0, fresh = 0;
  LIST_EACH (node, &self->children) {
    held_event *event = &child_at(node)->event;
    if (!list_linked(&event->link) && has_ended(child_at(node)->pid)) {
      event_hold(self, event, RONDO_CHOICE_EXIT, event->source.key);
      fresh++;
    }
    ended += list_linked(&event->link);
  }
  if (!fresh || !format_from(2)) return;
  if (ended == 1) descriptors_note_exit(self, self->children.next == self->children.prev);
  LIST_EACH (node, &self->children)
    child_at(node)->shares_signal = ended > 1 && list_linked(&child_at(node)->event.link);
}

bool child_may_go(const scheduler *self, const held_event *event) {
  return ((const held_child *)event)->shares_signal || !descriptors_precede_exit(self);
}

void child_release(held_event *event, poll_event *next) {
  list_remove(&event->peers);
  next->type = POLL_TASK;
  next->task = ((held_child *)event)->collect;
}
