/* A file poll takes a stat, waits on a timer, and takes the next. */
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
  struct series *series; /* NULL unless it is started */
  rondo_timer timer;
  size_t stats_under_way;
} file_poll;

/* The stats from one start to its stop. It outlives the stop if one of them is under way. */
typedef struct series {
  rondo_job job;
  rondo_file_op op;
  file_poll *poll;
  rondo_time interval, began;
  bool under_way, has_looked;
  int status; /* of the last stat */
  rondo_stat before, now;
  char path[];
} series;

static bool same_time(struct timespec left, struct timespec right) {
  return left.tv_sec == right.tv_sec && left.tv_nsec == right.tv_nsec;
}

static bool same_file_and_state(const rondo_stat *left, const rondo_stat *right) {
  return left->device == right->device && left->inode == right->inode &&
         left->size == right->size && left->mode == right->mode && left->uid == right->uid &&
         left->gid == right->gid && same_time(left->modified, right->modified) &&
         same_time(left->changed, right->changed) && same_time(left->created, right->created);
}

static void compare(series *stats, int status) {
  bool differs = status != stats->status || (!status && stats->has_looked &&
                                             !same_file_and_state(&stats->before, &stats->now));
  if (status) stats->now = (rondo_stat){0};
  if (differs) callback_is(stats->poll->handle.loop, (callback_code)stats->poll->fn);
  if (differs) stats->poll->fn(stats->poll->context, status, &stats->before, &stats->now);
  if (!status) stats->before = stats->now;
  stats->status = status;
  stats->has_looked = true;
}

/* The time that a stat took does not shift the later ones. */
static void wait_for_next(series *stats) {
  rondo_loop *loop = stats->poll->handle.loop;
  rondo_time now = rondo_now(loop), left = stats->interval - (now - stats->began) % stats->interval;
  rondo_timer_start(loop, &stats->poll->timer, left < RONDO_NEVER - now ? now + left : RONDO_NEVER);
}

static void stat_work(void *job) { rondo_file_work(&((series *)job)->op); }

static void stat_done(void *job, int status) {
  series *stats = job;
  file_poll *poll = stats->poll;
  int64_t result = rondo_file_end(poll->handle.loop, &stats->op, status);
  if (poll->series == stats && !status) compare(stats, (int)result);
  stats->under_way = false;
  if (poll->series == stats)
    wait_for_next(stats);
  else
    free(stats);
  if (--poll->stats_under_way == 0) handle_release(&poll->handle);
}

static int take_stat(series *stats) {
  file_poll *poll = stats->poll;
  stats->began = rondo_now(poll->handle.loop);
  stats->op = (rondo_file_op){RONDO_FILE_STAT, .path = stats->path, .out = &stats->now};
  int status = rondo_file_start(poll->handle.loop, &stats->job, &stats->op, stat_work, stat_done);
  if (status) return status;
  stats->under_way = true;
  if (poll->stats_under_way++ == 0) handle_hold(&poll->handle);
  return 0;
}

/* If the pool has no thread for it now, it may have one the next time. */
static void interval_passed(void *context) {
  file_poll *poll = context;
  if (take_stat(poll->series)) wait_for_next(poll->series);
}

static void stop(rondo_handle *handle) {
  file_poll *poll = (file_poll *)handle;
  if (!poll->series) return;
  rondo_timer_stop(handle->loop, &poll->timer);
  if (!poll->series->under_way) free(poll->series);
  poll->series = NULL;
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
  if (poll->series) return -EALREADY;
  size_t size = strlen(path) + 1;
  series *stats = calloc(1, sizeof *stats + size);
  if (!stats) return -ENOMEM;
  stats->poll = poll;
  stats->interval = interval;
  memcpy(stats->path, path, size);
  status = take_stat(stats);
  if (status) {
    free(stats);
    return status;
  }
  poll->series = stats;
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
  const series *stats = ((const file_poll *)handle)->series;
  return stats ? stats->path : NULL;
}
