/* The points within a callback at which another process may run: after a call that it could notice,
 * or that could notice it. There the actor may lose the CPU until the others have nothing to do. */
#include <signal.h>

#include "io/file_action.h"
#include "schedule/delay.h"
#include "schedule/next_actor.h"
#include "schedule/requests.h"
#include "schedule/scheduler.h"

enum {
  PAUSE_NS = 20000,
  LEAST_PREEMPTION_NS = 200000, /* even if the allowance for delays is used up */
  MAX_PREEMPTIONS = 16,         /* points in one callback */
};

static bool has_children(const scheduler *self) { return !list_empty(&self->children); }

static void let_others_run(scheduler *self, rondo_time until) {
  this_world->changes++;
  this_world->expects_activity |= has_children(self);
  while (permit_sleep(until) == WAKE_SIGNAL) continue;
}

/* It lasts while the others take steps, or have a timer within the allowance. A child that is
 * starting gets the time for that as well. It ends when one of them is preempted in turn. */
static void lose_cpu(scheduler *self) {
  rondo_time began = this_world->now, allowed = delay_longest_stall(), next = began;
  unsigned number = ++this_world->preemptions;
  descriptors_inspect_new(self);
  for (;;) {
    uint64_t steps = this_world->steps;
    let_others_run(self, next + PAUSE_NS);
    bool waits_for_start = allowed && has_children(self) && this_world->last_start > began;
    rondo_time limit = (waits_for_start ? this_world->last_start : began) +
                       (allowed > LEAST_PREEMPTION_NS ? allowed : LEAST_PREEMPTION_NS);
    next = this_world->steps != steps ? this_world->now : sum_up_waits().program_deadline;
    if (this_world->preemptions != number || next >= limit - PAUSE_NS) break;
    if (next < this_world->now) next = this_world->now;
  }
  delay_count_stall(this_world->now - began);
}

void preemption_point(scheduler *self) {
  if (!has_children(self) && !actor_has_company()) return;
  if (self->preemption_points++ < MAX_PREEMPTIONS && choose_now(self, RONDO_CHOICE_PREEMPT, 0))
    lose_cpu(self);
}

/* The shortest of them: the reader sees this write apart from the next. */
void preemption_after_write(scheduler *self) {
  if (actor_has_company() && choose_now(self, RONDO_CHOICE_PAUSE, 0)) {
    if (format_from(2)) descriptors_inspect_new(self); /* It may have told of a new listener. */
    this_world->changes++;
    permit_sleep(this_world->now + PAUSE_NS);
  }
  preemption_point(self);
}

/* Programs read many files. That counts only once the callback has set another process going, or
 * if a child is about to act. */
void preemption_after_file(const rondo_file_op *op) {
  scheduler *self = scheduler_of_thread();
  if (!self || self->runs_job || op->action == RONDO_FILE_CLOSE) return;
  if (op->action == RONDO_FILE_WRITE && !descriptor_writes_inside(op->fd)) return;
  if (file_op_changes(op) || (has_children(self) && (self->preemption_points ||
                                                     sum_up_waits().program_deadline <
                                                         this_world->now + delay_longest_stall())))
    preemption_point(self);
}

int rondo_schedule_kill(int pid, int signal) {
  scheduler *self = this_world ? scheduler_of_thread() : NULL;
  if (self && signal) requests_flush(self); /* It may end this very process. */
  if (this_world && signal) this_world->expects_activity = true;
  if (kill(pid, signal) < 0) return -errno;
  if (self && pid != this_actor->pid) preemption_point(self);
  return 0;
}
