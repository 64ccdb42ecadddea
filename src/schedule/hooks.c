/* Every point at which the layers below call the scheduler, beside those of an observer. */
#include "pool/job.h"
#include "schedule/job_steps.h"
#include "schedule/scheduler.h"
#include "schedule/virtual_clock.h"

/* An engine reads the loop's time for each timer that it starts. */
static void before_update_now(rondo_loop *loop) {
  scheduler *self = scheduler_of(loop);
  if (self && loop->flags & RONDO_LOOP_AUXILIARY && loop->now) waiting_before_clock_read(self);
}

/* Only another actor sends its wake-ups at the same point in every run. */
static bool holds_wakeup(const rondo_loop *loop) {
  const actor *receiver = loop->scheduler ? loop->scheduler->actor : NULL;
  return this_actor && receiver && this_actor != receiver;
}

static void describe_job(rondo_loop *loop, const rondo_file_op *op) {
  if (loop->scheduler) loop->scheduler->next_file = op;
}

static void after_file(const rondo_file_op *op, int64_t result) {
  int saved = errno;
  file_dates_after_file(op, result);
  preemption_after_file(op);
  errno = saved;
}

static void before_pool_closes(void) {
  jobs_start_all();
  steps_end();
}

static const loop_hook_table for_loop = {
    .read_clock = clock_read,
    .before_update_now = before_update_now,
    .begin_poll = waiting_begin_poll,
    .wait = waiting_wait,
    .hold = events_hold,
    .choose = events_choose,
    .before_watch = descriptors_add,
    .holds_wakeup = holds_wakeup,
};

static const pool_hook_table for_pool = {jobs_take, jobs_cancel, before_pool_closes};

static const io_hook_table for_io = {
    .read_size = descriptors_read_size,
    .after_connect = descriptors_after_connect,
    .take_write = descriptors_take_write,
    .before_end = descriptors_before_end,
    .after_write = descriptors_after_write,
    .describe_job = describe_job,
    .before_file = jobs_before_file,
    .after_file = after_file,
    .between_steps = steps_between,
    .environment = lent_variables_add,
    .after_spawn = children_add,
    .holds_exit = children_include,
    .kill = rondo_schedule_kill,
};

void hooks_install(bool on) {
  loop_hooks = on ? &for_loop : NULL;
  pool_hooks = on ? &for_pool : NULL;
  io_hooks = on ? &for_io : NULL;
}
