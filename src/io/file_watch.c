/* File watches, on inotify. All of this belongs to the loop's thread.
 *
 * A loop has one inotify descriptor. The kernel gives each watched file one watch descriptor
 * (`wd`), so handles that watch the same file share it, and it is removed when the last of them
 * stops. A hash table finds the handles for an event's wd. They are put on a `due` list before any
 * callback runs, since a callback may start, stop or close any watch. */
#include <assert.h>
#include <limits.h>
#include <rondo/file_watch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "loop/dispatch.h"
#include "loop/handle.h"
#include "loop/watcher.h"

enum {
  CHANGE_MASK = IN_ATTRIB | IN_MODIFY,
  WATCHED_MASK = CHANGE_MASK | IN_CREATE | IN_DELETE | IN_DELETE_SELF | IN_MOVE | IN_MOVE_SELF,
  FIRST_BUCKETS = 16,
  READS_PER_TURN = 16,
};

typedef struct file_watch {
  rondo_handle handle;
  list in_bucket;
  list due; /* linked while its callback for the current event has yet to run */
  rondo_file_watch_fn fn;
  void *context;
  char *path; /* NULL unless it is started */
  int wd;     /* -1 if the child of a fork could not watch the path again */
} file_watch;

typedef struct watch_service {
  watcher watcher;
  list *buckets; /* the started watches by wd; those with the same wd in the order they started */
  size_t bucket_count, started;
  /* The wd whose event is being delivered, or -1. It is not removed meanwhile, so a callback that
   * stops and restarts its watch loses no events. */
  int reporting;
} watch_service;

static watch_service *service_of(const rondo_loop *loop) {
  return loop->services[SERVICE_FILE_WATCHES].state;
}

static list *bucket_of(const watch_service *watches, int wd) {
  return &watches->buckets[(unsigned)wd % watches->bucket_count];
}

static void take_all(watch_service *watches, list *all) {
  list_init(all);
  for (size_t i = 0; i < watches->bucket_count; i++) list_splice(all, &watches->buckets[i]);
}

static void put_all(watch_service *watches, list *all) {
  for (list *node; (node = list_shift(all));)
    list_append(bucket_of(watches, CONTAINER_OF(node, file_watch, in_bucket)->wd), node);
}

static int make_room(watch_service *watches) {
  if (watches->started < watches->bucket_count) return 0;
  size_t count = watches->bucket_count ? watches->bucket_count * 2 : FIRST_BUCKETS;
  list all, *buckets = calloc(count, sizeof *buckets);
  if (!buckets) return -ENOMEM;
  for (size_t i = 0; i < count; i++) list_init(&buckets[i]);
  take_all(watches, &all);
  free(watches->buckets);
  watches->buckets = buckets;
  watches->bucket_count = count;
  put_all(watches, &all);
  return 0;
}

static void remove_if_unused(watch_service *watches, int wd) {
  if (wd == watches->reporting) return;
  LIST_EACH (node, bucket_of(watches, wd)) {
    if (CONTAINER_OF(node, file_watch, in_bucket)->wd == wd) return;
  }
  inotify_rm_watch(watches->watcher.fd, wd);
}

static unsigned events_from(uint32_t mask) {
  if (mask & IN_Q_OVERFLOW) return RONDO_FILE_MISSED;
  return (mask & CHANGE_MASK ? RONDO_FILE_CHANGED : 0) | (mask & IN_ISDIR ? RONDO_FILE_IS_DIR : 0) |
         (mask & ~(CHANGE_MASK | IN_ISDIR) ? RONDO_FILE_RENAMED : 0);
}

static void collect_due(list *due, list *bucket, const struct inotify_event *event) {
  LIST_EACH (node, bucket) {
    file_watch *watch = CONTAINER_OF(node, file_watch, in_bucket);
    if (watch->wd != event->wd && !(event->mask & IN_Q_OVERFLOW)) continue;
    list_remove(&watch->due);
    list_append(due, &watch->due);
  }
}

/* The name is copied because the callback may stop the watch, which frees its path. */
static void report_to(rondo_loop *loop, file_watch *watch, const struct inotify_event *event) {
  char name[NAME_MAX + 1] = "";
  strncat(name, event->len ? event->name : basename(watch->path), NAME_MAX);
  DISPATCH(loop, RONDO_KIND_FILE_WATCH, watch->handle.from, watch->fn, watch->context, name,
           events_from(event->mask));
}

static void report(rondo_loop *loop, watch_service *watches, const struct inotify_event *event) {
  list due;
  list_init(&due);
  if (event->mask & IN_Q_OVERFLOW)
    for (size_t i = 0; i < watches->bucket_count; i++)
      collect_due(&due, &watches->buckets[i], event);
  else
    collect_due(&due, bucket_of(watches, event->wd), event);
  if (list_empty(&due)) return;
  watches->reporting = event->wd;
  for (list *node; (node = list_shift(&due));)
    report_to(loop, CONTAINER_OF(node, file_watch, due), event);
  watches->reporting = -1;
  remove_if_unused(watches, event->wd);
}

static void read_events(rondo_loop *loop, watcher *watcher, unsigned ready) {
  (void)ready;
  alignas(struct inotify_event) char buffer[4096];
  for (int reads = 0; reads < READS_PER_TURN; reads++) {
    ssize_t size = read(watcher->fd, buffer, sizeof buffer);
    if (size <= 0) return;
    for (ssize_t at = 0; at < size;) {
      const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
      at += (ssize_t)(sizeof *event + event->len);
      report(loop, CONTAINER_OF(watcher, watch_service, watcher), event);
    }
  }
}

static int start_service(rondo_loop *loop, void *state) {
  watch_service *watches = state;
  watches->reporting = -1;
  int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  watcher_init(&watches->watcher, fd, read_events);
  if (fd < 0) return -errno;
  int status = watcher_set(loop, &watches->watcher, RONDO_READABLE);
  if (status) {
    close(fd);
    watches->watcher.fd = -1;
  }
  return status;
}

static void close_inotify(rondo_loop *loop, watch_service *watches) {
  if (watches->watcher.fd < 0) return;
  watcher_detach(loop, &watches->watcher);
  close(watches->watcher.fd);
}

/* The child of a fork needs its own inotify descriptor, or it would take its parent's events. */
static int revive_service(rondo_loop *loop, void *state) {
  watch_service *watches = state;
  close_inotify(loop, watches);
  int status = start_service(loop, watches);
  list all;
  take_all(watches, &all);
  LIST_EACH (node, &all) {
    file_watch *watch = CONTAINER_OF(node, file_watch, in_bucket);
    watch->wd = inotify_add_watch(watches->watcher.fd, watch->path, WATCHED_MASK);
    if (watch->wd < 0 && !status && (errno == ENOSPC || errno == ENOMEM)) status = -errno;
  }
  put_all(watches, &all);
  return status;
}

static void stop_service(rondo_loop *loop, void *state) {
  watch_service *watches = state;
  assert(!watches->started);
  close_inotify(loop, watches);
  free(watches->buckets);
}

static const service_type watch_service_type = {SERVICE_FILE_WATCHES, sizeof(watch_service),
                                                start_service, revive_service, stop_service};

static void stop(rondo_handle *handle) {
  file_watch *watch = (file_watch *)handle;
  if (!watch->path) return;
  watch_service *watches = service_of(handle->loop);
  assert(list_linked(&watch->in_bucket) && watches->started > 0);
  list_remove(&watch->in_bucket);
  list_remove(&watch->due);
  watches->started--;
  remove_if_unused(watches, watch->wd);
  free(watch->path);
  watch->path = NULL;
  handle_set_active(handle, false);
}

static const handle_type watch_type = {RONDO_KIND_FILE_WATCH, sizeof(file_watch), .stop = stop};

int rondo_file_watch_create(rondo_loop *loop, rondo_handle **handle, rondo_file_watch_fn fn,
                            void *context) {
  int status = handle && fn ? loop_check(loop) : -EINVAL;
  if (status) return status;
  file_watch *watch = handle_create(loop, &watch_type);
  if (!watch) return -ENOMEM;
  list_init(&watch->due);
  watch->fn = fn;
  watch->context = context;
  *handle = &watch->handle;
  return 0;
}

int rondo_file_watch_start(rondo_handle *handle, const char *path) {
  int status = path ? handle_check(handle, &watch_type) : -EINVAL;
  if (status) return status;
  file_watch *watch = (file_watch *)handle;
  if (watch->path) return -EALREADY;
  status = service_start(handle->loop, &watch_service_type);
  if (status) return status;
  watch_service *watches = service_of(handle->loop);
  if (make_room(watches)) return -ENOMEM;
  watch->wd = inotify_add_watch(watches->watcher.fd, path, WATCHED_MASK);
  if (watch->wd < 0) return -errno;
  watch->path = strdup(path);
  if (!watch->path) {
    remove_if_unused(watches, watch->wd);
    return -ENOMEM;
  }
  list_append(bucket_of(watches, watch->wd), &watch->in_bucket);
  watches->started++;
  origin_replace(handle->loop, &handle->from, RONDO_KIND_FILE_WATCH);
  handle_set_active(handle, true);
  return 0;
}

int rondo_file_watch_stop(rondo_handle *handle) {
  int status = handle_check(handle, &watch_type);
  if (!status) stop(handle);
  return status;
}

const char *rondo_file_watch_path(const rondo_handle *handle) {
  return handle_check(handle, &watch_type) ? NULL : ((const file_watch *)handle)->path;
}
