#include "io/signal_waiter.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/signal_handler.h"
#include "loop/loop.h"
#include "loop/watcher.h"

/* How many signals one poll reads, so that a storm of them starves nothing. */
enum { SIGNALS_PER_POLL = 512 };

typedef struct signals {
  watcher watcher; /* on the pipe's read end */
  list waiters;
  signal_mailbox mailbox;
} signals;

static signals *signals_of(rondo_loop *loop) { return loop->services[SERVICE_SIGNALS].state; }

static bool is_behind(const signal_waiter *waiter) {
  return waiter->heard != signal_count(waiter->signal);
}

bool signal_waiters_are_behind(rondo_loop *loop) {
  const signals *state = signals_of(loop);
  if (!state) return false;
  LIST_EACH (node, &state->waiters)
    if (is_behind(CONTAINER_OF(node, signal_waiter, link))) return true;
  return false;
}

/* A waiter that started after the signal came is not behind, and so hears nothing. */
static void announce(rondo_loop *loop, signals *state, int signal) {
  list due;
  list_init(&due);
  for (list *node = state->waiters.next, *next; node != &state->waiters; node = next) {
    next = node->next;
    signal_waiter *waiter = CONTAINER_OF(node, signal_waiter, link);
    if (waiter->signal != signal || !is_behind(waiter)) continue;
    list_remove(node);
    list_append(&due, node);
  }
  for (list *node; (node = list_shift(&due));) {
    signal_waiter *waiter = CONTAINER_OF(node, signal_waiter, link);
    list_append(&state->waiters, node);
    waiter->heard++;
    waiter->caught(loop, waiter);
  }
}

/* Puts the signals that only the counts know of into the pipe, as far as they fit. A number too
 * many is harmless. */
static void write_missed(signals *state) {
  LIST_EACH (node, &state->waiters) {
    signal_waiter *waiter = CONTAINER_OF(node, signal_waiter, link);
    unsigned char number = (unsigned char)waiter->signal;
    for (unsigned left = signal_count(number) - waiter->heard; left; left--) {
      if (write(state->mailbox.fd, &number, 1) == 1) continue;
      state->mailbox.missed = true;
      return;
    }
  }
}

static void read_signals(rondo_loop *loop, watcher *watcher, unsigned events) {
  (void)events;
  signals *state = CONTAINER_OF(watcher, signals, watcher);
  unsigned char numbers[SIGNALS_PER_POLL];
  ssize_t count = read(watcher->fd, numbers, sizeof numbers);
  for (ssize_t i = 0; i < count; i++) announce(loop, state, numbers[i]);
  if (atomic_exchange(&state->mailbox.missed, false)) write_missed(state);
}

static int open_pipe(rondo_loop *loop, signals *state) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK)) return -errno;
  watcher_init(&state->watcher, ends[0], read_signals);
  state->watcher.runs_last = true;
  int error = list_empty(&state->waiters) ? 0 : watcher_set(loop, &state->watcher, RONDO_READABLE);
  if (error) {
    close(ends[0]);
    close(ends[1]);
    return error;
  }
  state->mailbox.fd = ends[1];
  signal_mailbox_add(&state->mailbox);
  return 0;
}

static void close_pipe(rondo_loop *loop, void *state_pointer) {
  signals *state = state_pointer;
  if (state->mailbox.fd < 0) return;
  signal_mailbox_remove(&state->mailbox);
  watcher_detach(loop, &state->watcher);
  close(state->watcher.fd);
  close(state->mailbox.fd);
  state->mailbox.fd = -1;
}

static int start_service(rondo_loop *loop, void *state_pointer) {
  signals *state = state_pointer;
  list_init(&state->waiters);
  return open_pipe(loop, state);
}

/* The child hears the signals that came after the fork, and none of its parent's. */
static int revive_service(rondo_loop *loop, void *state_pointer) {
  signals *state = state_pointer;
  close_pipe(loop, state);
  int error = open_pipe(loop, state);
  if (error) return error;
  LIST_EACH (node, &state->waiters) {
    signal_waiter *waiter = CONTAINER_OF(node, signal_waiter, link);
    waiter->heard = signal_count_at_fork(waiter->signal);
  }
  write_missed(state);
  return 0;
}

static const service_type signal_service = {
    .slot = SERVICE_SIGNALS,
    .size = sizeof(signals),
    .start = start_service,
    .revive = revive_service,
    .stop = close_pipe,
};

int rondo_signal_reserve(rondo_loop *loop) { return service_start(loop, &signal_service); }

static void release(rondo_loop *loop, const signal_waiter *waiter) {
  signal_release(waiter->signal, waiter->once, loop->flags & RONDO_LOOP_LIBUV_RULES);
}

/* Claims before it releases, so that the handler is never away. */
static int change_once(rondo_loop *loop, signal_waiter *waiter, bool once) {
  if (waiter->once == once) return 0;
  int error = signal_claim(waiter->signal, once);
  if (error) return error;
  release(loop, waiter);
  waiter->once = once;
  return 0;
}

int signal_waiter_start(rondo_loop *loop, signal_waiter *waiter, int signal, bool once) {
  if (signal && signal == waiter->signal) return change_once(loop, waiter, once);
  signal_waiter_stop(loop, waiter);
  if (signal <= 0 || signal >= NSIG) return -EINVAL;
  int error = rondo_signal_reserve(loop);
  if (!error) error = watcher_set(loop, &signals_of(loop)->watcher, RONDO_READABLE);
  if (error) return error;

  /* In this order, every signal that is counted after `heard` is also written to the pipe. */
  signals *state = signals_of(loop);
  state->mailbox.wanted[signal]++;
  waiter->heard = signal_count(signal);
  error = signal_claim(signal, once);
  if (error) {
    state->mailbox.wanted[signal]--;
    return error;
  }
  waiter->signal = signal;
  waiter->once = once;
  (waiter->first ? list_prepend : list_append)(&state->waiters, &waiter->link);
  return 0;
}

void signal_waiter_stop(rondo_loop *loop, signal_waiter *waiter) {
  if (!waiter->signal) return;
  release(loop, waiter);
  signals_of(loop)->mailbox.wanted[waiter->signal]--;
  list_remove(&waiter->link);
  waiter->signal = 0;
}
