#include "loop/watcher.h"

#include <poll.h>

#include "loop/loop.h"
#include "loop/schedule_hooks.h"

enum { ALWAYS_REPORTED = RONDO_ERROR | RONDO_HANG_UP };

void watcher_init(watcher *watcher, int fd,
                  void (*ready)(rondo_loop *, struct watcher *, unsigned events)) {
  *watcher = (struct watcher){.ready = ready, .fd = fd};
  list_init(&watcher->changed);
}

static watcher *owner_of(const rondo_loop *loop, int fd) {
  const backend *backend = &loop->poller.backend;
  return (size_t)fd < backend->interest_count ? backend->interests[fd].owner : NULL;
}

static void mark_changed(rondo_loop *loop, watcher *watcher) {
  if (!list_linked(&watcher->changed)) list_append(&loop->poller.changed, &watcher->changed);
}

int watcher_attach(rondo_loop *loop, watcher *watcher) {
  if (owner_of(loop, watcher->fd) == watcher) return 0;
  if (watcher->fd < 0) return -EBADF;
  if (rondo_is_watched(loop, watcher->fd)) return -EEXIST;
  struct watcher *idle_owner = owner_of(loop, watcher->fd);
  if (idle_owner) watcher_detach(loop, idle_owner);
  backend *backend = &loop->poller.backend;
  int error = backend_reserve(backend, watcher->fd);
  if (error) return error;
  backend->interests[watcher->fd].owner = watcher;
  return 0;
}

int watcher_set(rondo_loop *loop, watcher *watcher, unsigned events) {
  if (watcher->wanted == events) return 0;
  int error = watcher_attach(loop, watcher);
  if (error) return error;
  if (loop_hooks) loop_hooks->before_watch(loop, watcher);
  watcher->wanted = (uint16_t)events;
  mark_changed(loop, watcher);
  return 0;
}

void watcher_detach(rondo_loop *loop, watcher *watcher) {
  watcher->wanted = 0;
  if (owner_of(loop, watcher->fd) != watcher) return;
  list_remove(&watcher->changed);
  backend *backend = &loop->poller.backend;
  backend_set(backend, watcher->fd, 0);
  backend->interests[watcher->fd].owner = NULL;
  backend->interests[watcher->fd].generation++;
}

void watchers_renew(rondo_loop *loop) {
  backend *backend = &loop->poller.backend;
  for (size_t fd = 0; fd < backend->interest_count; fd++)
    if (backend->interests[fd].owner) mark_changed(loop, backend->interests[fd].owner);
}

/* The back end refuses a regular file, a closed descriptor, and any for which the kernel has no
 * room. poll(2) takes them all, so it is asked in each turn, and the back end is tried again. */
static void report_refused(rondo_loop *loop, watcher *watcher) {
  poller *poller = &loop->poller;
  mark_changed(loop, watcher);
  struct pollfd asked = {watcher->fd, (short)watcher->wanted, 0};
  if (poller->ready_count >= READY_CAPACITY / 2 || poll(&asked, 1, 0) <= 0) return;
  unsigned events = asked.revents & POLLNVAL ? RONDO_ERROR : (unsigned)asked.revents;
  poller->ready[poller->ready_count++] =
      (ready_event){backend_key(&poller->backend, watcher->fd), events};
}

static __attribute__((noinline)) bool apply_changes(rondo_loop *loop) {
  backend *backend = &loop->poller.backend;
  list batch;
  list_move(&batch, &loop->poller.changed);
  for (list *node; (node = list_shift(&batch));) {
    watcher *next = CONTAINER_OF(node, watcher, changed);
    if (backend_set(backend, next->fd, next->wanted) < 0) report_refused(loop, next);
  }
  return list_empty(&loop->poller.changed);
}

bool watchers_applied(const rondo_loop *loop) { return list_empty(&loop->poller.changed); }

bool watchers_apply(rondo_loop *loop) { return watchers_applied(loop) || apply_changes(loop); }

watcher *watcher_of(rondo_loop *loop, ready_event event) {
  interest *interest = backend_interest(&loop->poller.backend, event.key);
  watcher *watcher = interest ? interest->owner : NULL;
  bool wanted = watcher && watcher->wanted && event.events & (watcher->wanted | ALWAYS_REPORTED);
  return wanted ? watcher : NULL;
}

void watcher_run(rondo_loop *loop, watcher *watcher, unsigned events) {
  events &= watcher->wanted | ALWAYS_REPORTED;
  /* With a bare error or hang-up, it is the read or the write that will tell what happened. */
  if (events == RONDO_ERROR || events == RONDO_HANG_UP) events |= watcher->wanted;
  watcher->ready(loop, watcher, events);
}

bool rondo_is_watched(const rondo_loop *loop, int fd) {
  const watcher *owner = loop ? owner_of(loop, fd) : NULL;
  return owner && owner->wanted;
}
