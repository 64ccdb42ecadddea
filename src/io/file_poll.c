/* Watching a file by comparing its stats. A started poll alternates between two states: a stat is
 * in flight, or the timer waits for the next one.
 *
 * Stopping a poll does not cancel a stat in flight, and the poll may be started again meanwhile. So
 * each start gets a `poll_state` of its own, which the stat frees if it finds that the poll has
 * moved on. The handle's close callback waits for all stats in flight.
 *
 * While a stat is in flight, its `op` and `now` belong to the thread that runs it, which may be the
 * pool's. Everything else belongs to the loop's thread. */
#include <assert.h>
#include <rondo/file_op.h>
#include <rondo/file_watch.h>
#include <rondo/timer.h>
#include <stdlib.h>
#include <string.h>

#include "loop/dispatch.h"
#include "loop/handle.h"

typedef struct file_poll {
  rondo_handle handle;
  rondo_file_poll_fn fn;
  void *context;
  struct poll_state *state; /* NULL unless it is started */
  rondo_timer timer;
  size_t stats_in_flight;
} file_poll;

typedef struct poll_state {
  rondo_job job;
  rondo_file_op op;
  file_poll *poll;
  rondo_time interval, began;
  bool in_flight, has_result;
  int status; /* of the last stat */
  rondo_stat before, now;
  char path[];
} poll_state;

static bool same_time(struct timespec left, struct timespec right) {
  return left.tv_sec == right.tv_sec && left.tv_nsec == right.tv_nsec;
}

static bool same_file_and_state(const rondo_stat *left, const rondo_stat *right) {
  return left->device == right->device && left->inode == right->inode &&
         left->size == right->size && left->mode == right->mode && left->uid == right->uid &&
         left->gid == right->gid && same_time(left->modified, right->modified) &&
         same_time(left->changed, right->changed) && same_time(left->created, right->created);
}

/* Calls the user if the stat or its error has changed. */
static void compare(poll_state *state, int status) {
  bool differs = status != state->status || (!status && state->has_result &&
                                             !same_file_and_state(&state->before, &state->now));
  if (status) state->now = (rondo_stat){0};
  if (differs) callback_is(state->poll->handle.loop, (callback_code)state->poll->fn);
  if (differs) state->poll->fn(state->poll->context, status, &state->before, &state->now);
  if (!status) state->before = state->now;
  state->status = status;
  state->has_result = true;
}

/* The interval counts from when the last stat began, so slow stats do not make the poll drift. */
static void wait_for_next(poll_state *state) {
  rondo_loop *loop = state->poll->handle.loop;
  rondo_time now = rondo_now(loop), left = state->interval - (now - state->began) % state->interval;
  rondo_timer_start(loop, &state->poll->timer, left < RONDO_NEVER - now ? now + left : RONDO_NEVER);
}

static void stat_work(void *job) { rondo_file_work(&((poll_state *)job)->op); }

static void stat_done(void *job, int status) {
  poll_state *state = job;
  file_poll *poll = state->poll;
  assert(state->in_flight && poll->stats_in_flight > 0);
  int64_t result = rondo_file_end(poll->handle.loop, &state->op, status);
  if (poll->state == state && !status) compare(state, (int)result);
  state->in_flight = false;
  if (poll->state == state)
    wait_for_next(state);
  else
    free(state);
  if (--poll->stats_in_flight == 0) handle_release(&poll->handle);
}

static int take_stat(poll_state *state) {
  file_poll *poll = state->poll;
  assert(!state->in_flight);
  state->began = rondo_now(poll->handle.loop);
  state->op = (rondo_file_op){RONDO_FILE_STAT, .path = state->path, .out = &state->now};
  int status = rondo_file_start(poll->handle.loop, &state->job, &state->op, stat_work, stat_done);
  if (status) return status;
  state->in_flight = true;
  if (poll->stats_in_flight++ == 0) handle_hold(&poll->handle);
  return 0;
}

/* If the stat cannot start, as when the pool has no thread, try again after the next interval. */
static void interval_passed(void *context) {
  file_poll *poll = context;
  if (take_stat(poll->state)) wait_for_next(poll->state);
}

static void stop(rondo_handle *handle) {
  file_poll *poll = (file_poll *)handle;
  if (!poll->state) return;
  rondo_timer_stop(handle->loop, &poll->timer);
  if (!poll->state->in_flight) free(poll->state);
  poll->state = NULL;
  handle_set_active(handle, false);
}

static const handle_type poll_type = {RONDO_KIND_FILE_POLL, sizeof(file_poll), .stop = stop};

int rondo_file_poll_create(rondo_loop *loop, rondo_handle **handle, rondo_file_poll_fn fn,
                           void *context) {
  int status = handle && fn ? loop_check(loop) : -EINVAL;
  if (status) return status;
  file_poll *poll = handle_create(loop, &poll_type);
  if (!poll) return -ENOMEM;
  poll->fn = fn;
  poll->context = context;
  rondo_timer_init(&poll->timer, interval_passed, poll);
  rondo_timer_set_ref(loop, &poll->timer, false);
  *handle = &poll->handle;
  return 0;
}

int rondo_file_poll_start(rondo_handle *handle, const char *path, rondo_time interval) {
  int status = path && interval ? handle_check(handle, &poll_type) : -EINVAL;
  if (status) return status;
  file_poll *poll = (file_poll *)handle;
  if (poll->state) return -EALREADY;
  size_t size = strlen(path) + 1;
  poll_state *state = calloc(1, sizeof *state + size);
  if (!state) return -ENOMEM;
  state->poll = poll;
  state->interval = interval;
  memcpy(state->path, path, size);
  status = take_stat(state);
  if (status) {
    free(state);
    return status;
  }
  poll->state = state;
  origin_replace(handle->loop, &handle->from, RONDO_KIND_FILE_POLL);
  handle_set_active(handle, true);
  return 0;
}

int rondo_file_poll_stop(rondo_handle *handle) {
  int status = handle_check(handle, &poll_type);
  if (!status) stop(handle);
  return status;
}

const char *rondo_file_poll_path(const rondo_handle *handle) {
  if (handle_check(handle, &poll_type)) return NULL;
  const poll_state *state = ((const file_poll *)handle)->state;
  return state ? state->path : NULL;
}
