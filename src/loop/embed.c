#include "loop/embed.h"

#include "loop/loop.h"
#include "loop/watcher.h"

void *embed_hand_over(rondo_loop *loop) {
  if (!loop->poller.backend.exposed) return NULL;
  bool applied = watchers_apply(loop);
  /* A loop that is not alive does not poll, which is what takes a ring back. */
  if (!rondo_loop_alive(loop)) inbox_hush(&loop->inbox);
  if (!inbox_sleep(&loop->inbox) || !applied || results_waiting(&loop->results))
    inbox_ring(&loop->inbox);
  /* libuv's embedders ask for the timeout, and would spin if each of their calls woke them. */
  return loop->flags & RONDO_LOOP_LIBUV_RULES ? NULL : RUNNER_EMBEDDER;
}

void embed_notify(rondo_loop *loop) {
  atomic_store_explicit(&loop->runner, NULL, memory_order_relaxed);
  inbox_ring(&loop->inbox);
}

int rondo_loop_fd(rondo_loop *loop) {
  if (loop && loop->poller.backend.exposed && loop->forks == fork_count)
    return loop->poller.backend.epoll_fd;
  int error = loop_check(loop);
  if (error) return error;
  int fd = backend_expose(&loop->poller.backend);
  if (!atomic_load(&loop->runner)) atomic_store(&loop->runner, embed_hand_over(loop));
  return fd;
}

rondo_time rondo_loop_timeout(rondo_loop *loop) {
  if (!loop || !list_empty(&loop->poller.changed) || checkpoint_has_calls(&loop->checkpoint))
    return 0;
  return poll_timeout(loop);
}
