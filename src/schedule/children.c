/* The exits of children. One that has ended stays a zombie until its exit is delivered. */
#include <stdlib.h>
#include <sys/wait.h>

#include "schedule/admission.h"
#include "schedule/scheduler.h"

typedef struct held_child {
  offer offer;
  list link;
  pid_t pid;
  exit_fn deliver;
  void *child;
  bool ended;
} held_child;

bool schedule_take_child(rondo_loop *loop, pid_t pid, exit_fn deliver, void *child) {
  scheduler *self = scheduler_of(loop);
  held_child *held = self ? malloc(sizeof *held) : NULL;
  if (!held) return false;
  *held = (held_child){.pid = pid, .deliver = deliver, .child = child};
  scheduler_begin(self, &held->offer, KEY_CHILD, RONDO_KIND_PROCESS);
  list_append(&self->children, &held->link);
  self->has_spawned = true;
  file_dates_note_change();
  if (!self->actor->launcher) world_mark(RONDO_WORLD_STRANGERS);
  admission_note_child(actor_self(), pid, held->offer.source.place);
  return true;
}

static void release(held_child *held) {
  list_remove(&held->offer.link);
  list_remove(&held->link);
  free(held);
}

void schedule_drop_child(rondo_loop *loop, void *child) {
  LIST_EACH (node, &loop->scheduler->children) {
    held_child *each = CONTAINER_OF(node, held_child, link);
    if (each->child != child) continue;
    release(each);
    return;
  }
}

void children_gather(scheduler *self) {
  LIST_EACH (node, &self->children) {
    held_child *each = CONTAINER_OF(node, held_child, link);
    siginfo_t end = {0};
    if (each->ended) continue;
    each->ended = waitid(P_PID, (id_t)each->pid, &end, WEXITED | WNOHANG | WNOWAIT) || end.si_pid;
    if (each->ended) offer_add(self, &each->offer, RONDO_CHOICE_EXIT, each->offer.source.key);
  }
}

void child_deliver(scheduler *self, offer *offer) {
  held_child *held = (held_child *)offer;
  list_remove(&held->link);
  scheduler_enter(self, &offer->source);
  held->deliver(self->loop, held->child);
  scheduler_enter(self, NULL);
  free(held);
}

void children_destroy(scheduler *self) {
  for (list *node; (node = list_shift(&self->children));)
    free(CONTAINER_OF(node, held_child, link));
}
