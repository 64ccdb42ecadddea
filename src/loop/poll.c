#include "loop/poll.h"

#include "loop/clock.h"
#include "loop/dispatch.h"
#include "loop/wakeup.h"
#include "loop/watcher.h"
#include "schedule/hooks.h"

bool poll_has_work_at_hand(const rondo_loop *loop) {
  return !list_empty(&loop->idle) || loop->timers.referenced_immediates ||
         !list_empty(&loop->pending) || !list_empty(&loop->closing);
}

bool poll_may_wait(const rondo_loop *loop) {
  if (poll_has_work_at_hand(loop) || results_waiting(&loop->results)) return false;
  if (atomic_load_explicit(&loop->stopped, memory_order_relaxed)) return false;
  return loop->referenced || loop->operations;
}

rondo_time poll_timeout(rondo_loop *loop) {
  if (!poll_may_wait(loop)) return 0;
  rondo_time deadline = timers_next(&loop->timers);
  if (deadline == RONDO_NEVER) return RONDO_NEVER;
  bool as_libuv = loop->flags & RONDO_LOOP_LIBUV_RULES;
  rondo_time now = as_libuv ? rondo_now(loop) : rondo_clock();
  if (deadline <= now) return 0;
  /* Node's timers count from a clock that was rounded down. It is libuv's rounding of the wait that
   * usually keeps them from being early. */
  rondo_time unit = as_libuv ? RONDO_MILLISECOND : 1;
  return ((deadline - now - 1) / unit + 1) * unit;
}

static bool has_news(const rondo_loop *loop) {
  return inbox_peek(&loop->inbox) & (INBOX_RESULTS | INBOX_WAKEUPS);
}

/* How often the loop looks at descriptors that the back end has refused. */
#define REFUSED_INTERVAL (5 * RONDO_MILLISECOND)

/* Adds to the ready list. Gives whether poll now has anything to run. */
static bool look(rondo_loop *loop, rondo_time timeout) {
  poller *poller = &loop->poller;
  if (timeout > REFUSED_INTERVAL && !watchers_applied(loop)) timeout = REFUSED_INTERVAL;
  bool marked = inbox_peek(&loop->inbox) & INBOX_FIRST;
  int room = READY_CAPACITY - poller->ready_count;
  if (room > 1) {
    ready_event *end = poller->ready + poller->ready_count;
    poller->ready_count += poller->backend.ops->wait(&poller->backend, end, room, timeout);
  }
  if (poller->ready_count == 1 && poller->ready[0].key == WAKE_KEY) poller->ready_count = 0;
  bool woke = timeout && poller->ready_count && poller->ready[0].key == WAKE_KEY;
  poller->inbox_first = marked || (woke && loop->flags & RONDO_LOOP_LIBUV_RULES);
  return poller->ready_count || has_news(loop);
}

static bool glance(void *loop) { return has_news(loop) || look(loop, 0); }

static bool sleep_once(rondo_loop *loop, rondo_time timeout) {
  poller *poller = &loop->poller;
  uint64_t idle = atomic_load_explicit(&poller->idle, memory_order_relaxed);
  rondo_time start = rondo_clock();
  atomic_store_explicit(&poller->idle, idle - 2 * start + 1, memory_order_relaxed);
  bool spun = spin_until(&poller->spinner,
                         &(spin_wait){glance, loop, timeout, .for_one = loop->operations <= 1});
  bool found = spun || !inbox_sleep(&loop->inbox) || look(loop, timeout);
  rondo_time waited = clock_update(loop) - start;
  atomic_store_explicit(&poller->idle, idle + 2 * waited, memory_order_relaxed);
  if (!spun) spin_note_sleep(&poller->spinner, waited, has_news(loop));
  return found;
}

/* A signal, or a timer that is not due after all, does not end the wait. */
static bool wait_for_anything(rondo_loop *loop, rondo_time timeout) {
  while (timeout) {
    if (sleep_once(loop, timeout)) return true;
    timers_settle(&loop->timers, loop->now);
    timeout = watchers_apply(loop) ? poll_timeout(loop) : 0;
  }
  return loop->poller.ready_count > 0;
}

/* Runs the ready list, but for the WATCHER_LAST ones: it leaves those in `last`. */
enum { MAX_LAST = 8 };
static size_t run_ready(rondo_loop *loop, ready_event *last, size_t *last_count) {
  poller *poller = &loop->poller;
  size_t count = 0;
  while (poller->ready_next < poller->ready_count) {
    ready_event event = poller->ready[poller->ready_next++];
    watcher *watcher = watcher_of(loop, event);
    if (!watcher) continue;
    count++;
    if (!(watcher->flags & WATCHER_LAST))
      watcher_run(loop, watcher, event.events);
    else if (*last_count < MAX_LAST) /* Any others are still ready in the next turn. */
      last[(*last_count)++] = event;
  }
  poller->ready_count = poller->ready_next = 0;
  return count;
}

static size_t run_inbox(rondo_loop *loop) {
  size_t count = results_run(loop);
  if (!loop->poller.wakeups_due) return count;
  loop->poller.wakeups_due = false;
  wakeups_run(loop);
  return count + 1;
}

static size_t run_found(rondo_loop *loop) {
  unsigned news = inbox_take(&loop->inbox);
  results_collect(loop, news & INBOX_RESULTS, poll_has_work_at_hand(loop));
  loop->poller.wakeups_due |= (news & INBOX_WAKEUPS) != 0;

  ready_event last[MAX_LAST];
  size_t last_count = 0;
  bool inbox_first = loop->poller.inbox_first;
  size_t count = inbox_first ? run_inbox(loop) : 0;
  count += run_ready(loop, last, &last_count);
  if (!inbox_first) count += run_inbox(loop);
  for (size_t i = 0; i < last_count; i++) {
    watcher *watcher = watcher_of(loop, last[i]);
    if (watcher) watcher_run(loop, watcher, last[i].events);
  }
  return count;
}

static __attribute__((noinline)) void run_at_once(rondo_loop *loop) {
  clock_update(loop);
  size_t events = run_found(loop);
  loop->metrics.events += events;
  loop->metrics.events_waiting += events;
}

static __attribute__((noinline)) void wait_and_run(rondo_loop *loop) {
  rondo_time timeout = poll_timeout(loop);
  if (!timeout) {
    clock_expire(loop);
    return;
  }
  if (observed(loop)) observe_wait_begin(loop, timeout);
  bool found = wait_for_anything(loop, timeout);
  if (observed(loop)) observe_wait_end(loop, found);
  if (!found) {
    inbox_wake(&loop->inbox);
    return;
  }
  size_t events = run_found(loop);
  loop->metrics.events += events;
}

void poll_run(rondo_loop *loop, bool may_wait) {
  if (scheduled(loop) && schedule_poll(loop, may_wait)) return;
  watchers_apply(loop);
  if (look(loop, 0) || results_waiting(&loop->results) || loop->poller.wakeups_due)
    run_at_once(loop);
  else if (may_wait && poll_may_wait(loop))
    wait_and_run(loop);
  else
    clock_expire(loop);
}

rondo_time rondo_loop_idle_time(const rondo_loop *loop) {
  if (!loop) return 0;
  uint64_t idle = atomic_load_explicit(&loop->poller.idle, memory_order_relaxed);
  return (idle & 1 ? idle + 2 * rondo_clock() : idle) / 2;
}

int rondo_loop_block_signal(rondo_loop *loop, int signal) {
  int error = loop_check(loop);
  if (error) return error;
  poller *poller = &loop->poller;
  if (!poller->backend.blocked) pthread_sigmask(SIG_BLOCK, NULL, &poller->blocked);
  if (sigaddset(&poller->blocked, signal) < 0) return -errno;
  poller->backend.blocked = &poller->blocked;
  return 0;
}
