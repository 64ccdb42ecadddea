/* The poll phase. */
#ifndef LOOP_POLL_H
#define LOOP_POLL_H

#include <stdatomic.h>

#include "backend/backend.h"
#include "base/list.h"
#include "os/spin.h"

typedef struct poller {
  backend backend;
  list changed; /* watchers */
  /* The ready list is the loop's, so that a run from inside a callback goes on with it. */
  ready_event *ready;
  int ready_count, ready_next;
  bool wakeups_due;
  bool inbox_first; /* results and wake-ups came before the ready descriptors */
  spinner spinner;
  /* Twice the time spent waiting. During a wait: twice that less the wait's start, plus 1.
   * It is one word so that other threads can read it without any order. */
  atomic_uint_least64_t idle;
  sigset_t blocked;
} poller;

/* One thing for poll to deliver. */
typedef struct poll_event {
  enum {
    POLL_NOTHING, /* a schedule has started a job */
    POLL_DESCRIPTOR,
    POLL_RESULT,
    POLL_WAKEUPS,
    POLL_TASK, /* a step of the library's that a schedule has put off */
  } type;
  unsigned events; /* for which the descriptor is ready */
  union {
    struct watcher *watcher;
    struct rondo_job *job;
    struct task *task;
  };
  void *held; /* the schedule's */
} poll_event;

/* Whether something besides I/O and timers is waiting for its phase. */
bool poll_has_work_at_hand(const rondo_loop *loop);

/* Whether poll may wait, and for how long. */
bool poll_may_wait(const rondo_loop *loop);
rondo_time poll_timeout(rondo_loop *loop);

void poll_run(rondo_loop *loop, bool may_wait);

/* libuv takes what other threads post and what descriptors bring in the order it came. So a thread
 * that posts a message and then writes to a socket is heard in that order. This says whether news
 * that came now would go before all descriptors. Any thread may ask. */
bool poll_would_come_first(const rondo_loop *loop);

/* inbox_post, for news that takes its place in that order. */
void poll_post(rondo_loop *loop, unsigned news);

/* Gathers what other threads have posted. */
void poll_read_inbox(rondo_loop *loop);

#endif
