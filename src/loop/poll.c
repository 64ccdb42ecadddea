/* The poll phase: gather, choose, deliver.
 *
 * To gather is to fill three places: the list of ready descriptors, the list of finished jobs, and
 * the flag for wake-ups. Events are then chosen from those one at a time, and each is delivered
 * before the next is chosen, since a callback may cancel the others. If there was nothing to
 * deliver, poll waits and gathers again, until a timer is due.
 *
 * Under a schedule the same code runs. The schedule only chooses first, and waits on its own clock.
 *
 * The loop's thread owns all of this. Other threads post to the inbox, and may read `idle`. */
#include "loop/poll.h"

#include <assert.h>

#include "loop/clock.h"
#include "loop/dispatch.h"
#include "loop/schedule_hooks.h"
#include "loop/wakeup.h"

/* How often the loop looks at descriptors that the back end has refused. */
#define REFUSED_INTERVAL (5 * RONDO_MILLISECOND)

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

static bool inbox_has_news(const rondo_loop *loop) {
  return inbox_peek(&loop->inbox) & (INBOX_RESULTS | INBOX_WAKEUPS);
}

/* Adds to the ready list. Gives whether that, or the inbox, now has anything. */
static bool ask_backend(rondo_loop *loop, rondo_time timeout) {
  poller *poller = &loop->poller;
  if (timeout > REFUSED_INTERVAL && !watchers_applied(loop)) timeout = REFUSED_INTERVAL;
  bool marked = inbox_peek(&loop->inbox) & INBOX_FIRST;
  int room = READY_CAPACITY - poller->ready_count;
  if (room > 1) {
    ready_event *end = poller->ready + poller->ready_count;
    poller->ready_count += poller->backend.ops->wait(&poller->backend, end, room, timeout);
  }
  assert(poller->ready_next <= poller->ready_count && poller->ready_count <= READY_CAPACITY);
  if (poller->ready_count == 1 && poller->ready[0].key == WAKE_KEY) poller->ready_count = 0;
  bool woke = timeout && poller->ready_count && poller->ready[0].key == WAKE_KEY;
  poller->inbox_first = marked || (woke && loop->flags & RONDO_LOOP_LIBUV_RULES);
  return poller->ready_count || inbox_has_news(loop);
}

static bool has_arrived(void *loop) { return inbox_has_news(loop) || ask_backend(loop, 0); }

/* Spins if that has paid of late, and else sleeps. A signal may end it early. */
static __attribute__((noinline)) bool wait_for_events(rondo_loop *loop, rondo_time timeout) {
  poller *poller = &loop->poller;
  uint64_t idle = atomic_load_explicit(&poller->idle, memory_order_relaxed);
  rondo_time start = rondo_clock();
  atomic_store_explicit(&poller->idle, idle - 2 * start + 1, memory_order_relaxed);
  bool spun = spin_until(
      &poller->spinner, &(spin_wait){has_arrived, loop, timeout, .for_one = loop->operations <= 1});
  bool found = spun || !inbox_sleep(&loop->inbox) || ask_backend(loop, timeout);
  rondo_time waited = clock_update(loop) - start;
  atomic_store_explicit(&poller->idle, idle + 2 * waited, memory_order_relaxed);
  if (!spun) spin_note_sleep(&poller->spinner, waited, inbox_has_news(loop));
  if (found) return true;
  inbox_wake(&loop->inbox);
  timers_settle(&loop->timers, loop->now);
  return false;
}

bool poll_would_come_first(const rondo_loop *loop) {
  return loop->flags & RONDO_LOOP_LIBUV_RULES && !backend_has_ready(&loop->poller.backend);
}

/* A sleeping loop learns the order from the kernel. One that is awake gets no event for its inbox,
 * so the first to post finds out. */
void poll_post(rondo_loop *loop, unsigned news) {
  bool first = !inbox_peek(&loop->inbox) && poll_would_come_first(loop);
  inbox_post(&loop->inbox, news | (first ? INBOX_FIRST : 0));
}

void poll_read_inbox(rondo_loop *loop) {
  unsigned news = inbox_take(&loop->inbox);
  loop->poller.inbox_first |= results_come_first(loop);
  results_collect(loop, news & INBOX_RESULTS, poll_has_work_at_hand(loop));
  loop->poller.wakeups_due |= (news & INBOX_WAKEUPS) != 0;
}

/* Waits for up to `timeout`. Gives whether there is any event. */
static bool gather(rondo_loop *loop, rondo_time timeout) {
  watchers_apply(loop);
  if (timeout && !loop->poller.ready_count) {
    if (!wait_for_events(loop, timeout)) return false;
  } else if (ask_backend(loop, 0) || results_waiting(&loop->results) || loop->poller.wakeups_due) {
    clock_update(loop);
  } else {
    return false;
  }
  poll_read_inbox(loop);
  return true;
}

/* The results of jobs, and then the wake-ups. */
static bool next_from_inbox(rondo_loop *loop, poll_event *next) {
  list *result = list_shift(&loop->results.ready);
  if (result) {
    *next = (poll_event){POLL_RESULT, .job = CONTAINER_OF(result, rondo_job, link)};
  } else if (loop->poller.wakeups_due) {
    loop->poller.wakeups_due = false;
    next->type = POLL_WAKEUPS;
  } else {
    return false;
  }
  return true;
}

/* libuv's order: descriptors and the inbox as they came, and last the descriptor that announces
 * signals and exits, which waits in `last` meanwhile. */
static bool choose_as_usual(rondo_loop *loop, ready_event *last, poll_event *next) {
  poller *poller = &loop->poller;
  if (poller->inbox_first && next_from_inbox(loop, next)) return true;
  while (poller->ready_next < poller->ready_count) {
    ready_event ready = poller->ready[poller->ready_next++];
    watcher *watcher = watcher_of(loop, ready);
    *next = (poll_event){POLL_DESCRIPTOR, ready.events, .watcher = watcher};
    if (watcher && !watcher->runs_last) return true;
    if (watcher) *last = ready;
  }
  poller->ready_count = poller->ready_next = 0;
  if (next_from_inbox(loop, next)) return true;
  *next = (poll_event){POLL_DESCRIPTOR, last->events, .watcher = watcher_of(loop, *last)};
  last->key = WAKE_KEY;
  return next->watcher;
}

/* Gives false if the event has come to nothing. */
static inline bool deliver(rondo_loop *loop, const poll_event *event) {
  if (event->type == POLL_DESCRIPTOR) watcher_run(loop, event->watcher, event->events);
  if (event->type == POLL_RESULT) result_run(loop, event->job);
  if (event->type == POLL_TASK) event->task->run(loop, event->task);
  return event->type != POLL_WAKEUPS || wakeups_run(loop);
}

/* What a schedule has not taken, such as a signal, follows its own events in the usual order. */
static __attribute__((noinline)) size_t choose_and_deliver(rondo_loop *loop, bool scheduled) {
  size_t count = 0;
  poll_event event = {0};
  ready_event last = {.key = WAKE_KEY};
  while ((scheduled = scheduled && loop_hooks->choose(loop, &event)) ||
         choose_as_usual(loop, &last, &event))
    count += deliver(loop, &event);
  return count;
}

void poll_run(rondo_loop *loop, bool may_wait) {
  bool scheduled = loop_hooks && loop_hooks->begin_poll(loop, may_wait);
  bool waiting = false; /* as far as the observers know */
  for (rondo_time timeout = 0;;) {
    bool found = gather(loop, scheduled ? 0 : timeout);
    if (scheduled) found = loop_hooks->hold(loop);
    if (found) {
      if (waiting) observe_wait_end(loop, true);
      waiting = false;
      size_t events = choose_and_deliver(loop, scheduled);
      loop->metrics.events += events;
      if (!timeout) loop->metrics.events_waiting += events;
      if (events) return;
    }
    timeout = may_wait ? poll_timeout(loop) : 0;
    if (!timeout) break;
    if (!waiting && (waiting = observed(loop))) observe_wait_begin(loop, timeout);
    if (scheduled && !loop_hooks->wait(loop)) break;
  }
  if (waiting) observe_wait_end(loop, false);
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
