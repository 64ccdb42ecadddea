/* The workloads on libevent, which has no pool and no file operations. Sockets use plain events,
 * which cost less than bufferevents, and only the wake-ups pay for locks. */
#include <event2/event.h>
#include <event2/event_struct.h>
#include <event2/thread.h>
#include <stdlib.h>
#include <unistd.h>

#include "server.h"

/* libevent gives each callback a descriptor, its events and a context, and few need all three. */
#define HANDLER(name)                                                                    \
  static void name(__attribute__((unused)) int fd, __attribute__((unused)) short events, \
                   __attribute__((unused)) void *context)

static struct event_base *base;

/* libevent has no idle or check watchers, so its users drive such turns themselves. */
static void run_turn(void) { event_base_loop(base, EVLOOP_ONCE | EVLOOP_NONBLOCK); }

/* Timers */

static struct event *timers;

static struct timeval duration(long milliseconds) {
  return (struct timeval){.tv_sec = milliseconds / 1000, .tv_usec = milliseconds % 1000 * 1000};
}

HANDLER(on_timer) { timer_fired((struct event *)context - timers); }
HANDLER(on_long_timer) { CHECK(!context); }

/* There are few distinct delays, so each gets a queue ("common timeout") in place of the heap. */
HANDLER(start_timers) {
  const struct timeval *delays[LONGEST_SHORT_DELAY + 1];
  for (long delay = 0; delay <= LONGEST_SHORT_DELAY; delay++) {
    struct timeval time = duration(delay);
    delays[delay] = event_base_init_common_timeout(base, &time);
  }
  timers = allocate(plan.count, sizeof *timers);
  for (long i = 0; i < plan.count; i++) {
    evtimer_assign(&timers[i], base, on_timer, &timers[i]);
    evtimer_add(&timers[i], delays[short_delay(i)]);
  }
  workload_note_memory();
}

/* Timers are started from a callback, because only there does libevent cache the time. */
static void timers_start_fire(void) {
  workload_begin();
  event_base_once(base, -1, EV_TIMEOUT, start_timers, NULL, NULL);
  event_base_dispatch(base);
  timers_end();
}

static void restart(long timer) {
  struct timeval time = duration(long_delay(timer));
  CHECK(evtimer_add(&timers[timer], &time) == 0);
}

HANDLER(on_restart_turn) { restart_some(restart); }

static void timers_rearm(void) {
  static struct event idle;
  timers = allocate(plan.width, sizeof *timers);
  for (long i = 0; i < plan.width; i++) {
    evtimer_assign(&timers[i], base, on_long_timer, &timers[i]);
    restart(i);
  }
  event_assign(&idle, base, -1, 0, on_restart_turn, NULL);
  workload_begin();
  while (tally.finished < plan.count) {
    event_active(&idle, 0, 0);
    run_turn();
  }
  workload_end();
  for (long i = 0; i < plan.width; i++) CHECK(evtimer_pending(&timers[i], NULL));
}

/* Wake-ups */

static struct side {
  _Alignas(64) struct event_base *base;
  struct event wakeup;
} ping, pong;

HANDLER(on_ping) {
  if (operation_finish())
    event_base_loopbreak(ping.base);
  else
    event_active(&pong.wakeup, 0, 0);
}

HANDLER(on_pong) {
  event_active(&ping.wakeup, 0, 0);
  if (pong_returned()) event_base_loopbreak(pong.base);
}

static void run_ping(void) {
  event_active(&pong.wakeup, 0, 0);
  event_base_loop(ping.base, EVLOOP_NO_EXIT_ON_EMPTY);
}

static void run_pong(void) { event_base_loop(pong.base, EVLOOP_NO_EXIT_ON_EMPTY); }

static void side_init(struct side *side, event_callback_fn fn) {
  side->base = event_base_new();
  CHECK(side->base && event_assign(&side->wakeup, side->base, -1, 0, fn, NULL) == 0);
}

static void pingpong(void) {
  CHECK(evthread_use_pthreads() == 0);
  side_init(&ping, on_ping);
  side_init(&pong, on_pong);
  pingpong_run(run_ping, run_pong);
}

/* Servers */

static int watch(int fd, int events, event_callback_fn fn) {
  struct event *event = event_new(base, fd, (short)(events | EV_PERSIST), fn, event_self_cbarg());
  CHECK(event && event_add(event, NULL) == 0);
  return fd;
}

static void drop(int fd, struct event *event) {
  event_free(event);
  close(fd);
}

static void serve(event_callback_fn fn) {
  server_announce(watch(socket_listen(), EV_READ, fn));
  event_base_dispatch(base);
}

HANDLER(on_readable) {
  if (!socket_echo(fd)) drop(fd, context);
}

HANDLER(on_writable) {
  if (!socket_pour(fd)) drop(fd, context);
}

HANDLER(on_echo_clients) {
  for (int client; (client = socket_accept(fd)) >= 0;) watch(client, EV_READ, on_readable);
}

HANDLER(on_unwanted_clients) {
  for (int client; (client = socket_accept(fd)) >= 0;) close(client);
}

HANDLER(on_bulk_client) { watch(socket_accept(fd), EV_WRITE, on_writable); }

static void echo(void) { serve(on_echo_clients); }
static void accept_and_close(void) { serve(on_unwanted_clients); }
static void bulk(void) { serve(on_bulk_client); }

static void turn(void) {
  watch(socket_listen(), EV_READ, on_unwanted_clients);
  workload_begin();
  do {
    turn_idle();
    run_turn();
  } while (!turn_check());
  workload_end();
}

int main(int argc, char **argv) {
  static const workload workloads[] = {
      {"timers-start-fire", timers_start_fire},
      {"timers-rearm", timers_rearm},
      {"turn", turn},
      {"pingpong", pingpong},
      {"echo", echo},
      {"accept", accept_and_close},
      {"bulk", bulk},
      {NULL, NULL},
  };
  base = event_base_new();
  CHECK(base);
  return workload_main(argc, argv, workloads);
}
