/* A loop's life: made, revived after a fork, destroyed. */
#include "loop/loop.h"

#include <stdlib.h>
#include <string.h>

#include "backend/ring_probe.h"
#include "base/options.h"
#include "loop/embed.h"
#include "loop/handle.h"
#include "loop/wakeup.h"
#include "loop/watcher.h"

enum {
  KNOWN_FLAGS = RONDO_LOOP_CHECKPOINT_PER_PHASE | RONDO_LOOP_TIMERS_FIRST |
                RONDO_LOOP_NO_INLINE_FILES | RONDO_LOOP_LIBUV_RULES | RONDO_LOOP_VIRTUAL_TIME |
                RONDO_LOOP_AUXILIARY
};

/* The ready list lies behind the loop, and like the wheel is not touched until it is used. */
static rondo_loop *allocate(unsigned flags) {
  size_t size = sizeof(rondo_loop) + READY_CAPACITY * sizeof(ready_event);
  rondo_loop *loop = aligned_alloc(alignof(rondo_loop), size);
  if (!loop) return NULL;
  memset(loop, 0, offsetof(rondo_loop, timers));
  const char *inline_files = secure_getenv("RONDO_INLINE_FILES");
  loop->flags =
      flags | (inline_files && !strcmp(inline_files, "0") ? RONDO_LOOP_NO_INLINE_FILES : 0);
  fork_count_start();
  loop->forks = fork_count;
  list *lists[] = {&loop->pending, &loop->closing, &loop->idle,    &loop->prepare,
                   &loop->check,   &loop->wakeups, &loop->handles, &loop->poller.changed};
  for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) list_init(lists[i]);
  loop->poller.ready = (ready_event *)(loop + 1);
  results_init(&loop->results);
  loop->referenced_copy = loop->operations_copy = &loop->unread_copy;
  return loop;
}

void loop_start_clock(rondo_loop *loop) {
  loop->created = loop->now = rondo_clock();
  timers_init(&loop->timers, loop->now);
}

int loop_create(rondo_loop **out, const rondo_loop_options *given) {
  rondo_loop_options options;
  int error = options_read(&options, sizeof options, given);
  if (error) return error;
  int choice = options.flags & ~(unsigned)KNOWN_FLAGS ? -EINVAL : backend_choose(options.backend);
  if (choice < 0) return choice;
  error = rondo_backend_probe((rondo_backend)choice);
  if (error) return error;

  rondo_loop *loop = allocate(options.flags);
  if (!loop) return -ENOMEM;
  error = inbox_open(&loop->inbox);
  if (!error) error = backend_open(&loop->poller.backend, (rondo_backend)choice, loop->inbox.fd);
  if (error) {
    inbox_close(&loop->inbox);
    free(loop);
    return error;
  }
  loop_start_clock(loop);
  *out = loop;
  return 0;
}

void rondo_loop_count_in(rondo_loop *loop, unsigned *referenced, unsigned *operations) {
  loop->referenced_copy = referenced;
  loop->operations_copy = operations;
}

int rondo_loop_destroy(rondo_loop *loop) {
  /* Closing a handle in a parent's loop would take its descriptor out of the parent's epoll set. */
  int error = loop && loop->forks != fork_count ? rondo_loop_revive(loop) : loop_check(loop);
  if (error) return error;
  if (atomic_load(&loop->runner) || loop->operations || !list_empty(&loop->closing)) return -EBUSY;
  handles_destroy(loop);
  observers_destroy(loop);
  services_destroy(loop);
  for (size_t kind = 0; kind < sizeof loop->handle_slabs / sizeof(slab); kind++)
    slab_destroy(&loop->handle_slabs[kind]);
  slab_destroy(&loop->tickets);
  timers_destroy(&loop->timers);
  checkpoint_destroy(&loop->checkpoint);
  backend_close(&loop->poller.backend);
  inbox_close(&loop->inbox);
  free(loop);
  return 0;
}

int rondo_loop_revive(rondo_loop *loop) {
  if (!loop) return -EINVAL;
  if (loop->forks == fork_count) return 0;
  /* The parent's other threads are gone, in whatever they were doing. */
  if (atomic_load(&loop->runner) != __builtin_thread_pointer()) atomic_store(&loop->runner, NULL);
  atomic_store(&loop->inbox.visitors, 0);
  atomic_store(&loop->inbox.bits, atomic_load(&loop->inbox.results) ? INBOX_RESULTS : 0);
  inbox_close(&loop->inbox);
  int error = inbox_open(&loop->inbox);
  if (!error) error = backend_reopen(&loop->poller.backend, loop->inbox.fd);
  if (error) return error;
  unsigned parents = loop->forks;
  loop->forks = fork_count;
  loop->poller.ready_next = loop->poller.ready_count;
  wakeups_revive(loop);
  watchers_renew(loop);
  error = services_revive(loop);
  /* The loop stays the parent's until all of it is revived, so that a second try does it all. */
  if (error) loop->forks = parents;
  return error;
}

int loop_check_failed(rondo_loop *loop) {
  if (loop->forks != fork_count)
    return loop->flags & RONDO_LOOP_LIBUV_RULES ? rondo_loop_revive(loop) : -ECHILD;
  if (loop_runs_elsewhere(loop)) return loop->flags & RONDO_LOOP_LIBUV_RULES ? 0 : -EPERM;
  embed_notify(loop);
  return 0;
}

rondo_phase rondo_loop_phase(const rondo_loop *loop) {
  return loop ? loop->phase : RONDO_PHASE_NONE;
}

rondo_backend rondo_loop_backend(const rondo_loop *loop) {
  if (!loop) return RONDO_BACKEND_AUTO;
  const backend *backend = &loop->poller.backend;
  bool has_ring = backend->ops->name == RONDO_BACKEND_URING && (backend->ring || !ring_probe());
  return has_ring ? RONDO_BACKEND_URING : RONDO_BACKEND_EPOLL;
}

int rondo_loop_metrics(const rondo_loop *loop, rondo_metrics *metrics) {
  if (!loop || !metrics) return -EINVAL;
  rondo_metrics all = loop->metrics;
  if (metrics->size > offsetof(rondo_metrics, time_idle)) {
    all.time_idle = rondo_loop_idle_time(loop);
    all.time_busy = rondo_clock() - loop->created - all.time_idle;
  }
  return options_write(metrics, &all, sizeof all);
}
