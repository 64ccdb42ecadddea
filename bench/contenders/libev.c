/* The workloads on libev, which has no pool and no file operations. */
#include <ev.h>
#include <stdlib.h>
#include <unistd.h>

#include "server.h"

/* libev gives each callback its loop, its watcher and its events, and few need all three. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type. */
#define HANDLER(name, type)                                      \
  static void name(__attribute__((unused)) struct ev_loop *loop, \
                   __attribute__((unused)) type *watcher, __attribute__((unused)) int events)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef void (*io_fn)(struct ev_loop *, ev_io *, int);

static void run_measured(void) {
  workload_begin();
  ev_run(EV_DEFAULT, 0);
  workload_end();
}

/* Timers */

static ev_timer *timers;

static double seconds(long milliseconds) { return (double)milliseconds * 1e-3; }

HANDLER(on_timer, ev_timer) { timer_fired(watcher - timers); }
HANDLER(on_long_timer, ev_timer) { CHECK(!watcher); }

static void timers_start_fire(void) {
  struct ev_loop *loop = EV_DEFAULT;
  workload_begin();
  timers = allocate(plan.count, sizeof *timers);
  ev_now_update(loop);
  for (long i = 0; i < plan.count; i++) {
    ev_timer_init(&timers[i], on_timer, seconds(short_delay(i)), 0);
    ev_timer_start(loop, &timers[i]);
  }
  workload_note_memory();
  ev_run(loop, 0);
  timers_end();
}

static struct ev_loop *restart_loop;

static void restart(long timer) { ev_timer_again(restart_loop, &timers[timer]); }

HANDLER(on_restart_turn, ev_idle) {
  if (restart_some(restart)) ev_break(loop, EVBREAK_ALL);
}

static void timers_rearm(void) {
  static ev_idle idle;
  restart_loop = EV_DEFAULT;
  timers = allocate(plan.width, sizeof *timers);
  for (long i = 0; i < plan.width; i++) {
    ev_timer_init(&timers[i], on_long_timer, 0, seconds(long_delay(i)));
    restart(i);
  }
  ev_idle_init(&idle, on_restart_turn);
  ev_idle_start(restart_loop, &idle);
  run_measured();
  for (long i = 0; i < plan.width; i++) CHECK(ev_is_active(&timers[i]));
}

/* Wake-ups */

static struct side {
  _Alignas(64) struct ev_loop *loop;
  ev_async wakeup;
} ping, pong;

HANDLER(on_ping, ev_async) {
  if (operation_finish())
    ev_break(loop, EVBREAK_ALL);
  else
    ev_async_send(pong.loop, &pong.wakeup);
}

HANDLER(on_pong, ev_async) {
  ev_async_send(ping.loop, &ping.wakeup);
  if (pong_returned()) ev_break(loop, EVBREAK_ALL);
}

static void run_ping(void) {
  ev_async_send(pong.loop, &pong.wakeup);
  ev_run(ping.loop, 0);
}

static void run_pong(void) { ev_run(pong.loop, 0); }

static void side_init(struct side *side, void (*fn)(struct ev_loop *, ev_async *, int)) {
  side->loop = ev_loop_new(EVBACKEND_EPOLL);
  CHECK(side->loop);
  ev_async_init(&side->wakeup, fn);
  ev_async_start(side->loop, &side->wakeup);
}

static void pingpong(void) {
  side_init(&ping, on_ping);
  side_init(&pong, on_pong);
  pingpong_run(run_ping, run_pong);
}

/* Servers */

static int watch(int fd, int events, io_fn fn) {
  ev_io *watcher = allocate(1, sizeof *watcher);
  ev_io_init(watcher, fn, fd, events);
  ev_io_start(EV_DEFAULT, watcher);
  return fd;
}

static void drop(ev_io *watcher) {
  ev_io_stop(EV_DEFAULT, watcher);
  close(watcher->fd);
  free(watcher);
}

static void serve(io_fn fn) {
  server_announce(watch(socket_listen(), EV_READ, fn));
  ev_run(EV_DEFAULT, 0);
}

HANDLER(on_readable, ev_io) {
  if (!socket_echo(watcher->fd)) drop(watcher);
}

HANDLER(on_writable, ev_io) {
  if (!socket_pour(watcher->fd)) drop(watcher);
}

HANDLER(on_echo_clients, ev_io) {
  for (int fd; (fd = socket_accept(watcher->fd)) >= 0;) watch(fd, EV_READ, on_readable);
}

HANDLER(on_unwanted_clients, ev_io) {
  for (int fd; (fd = socket_accept(watcher->fd)) >= 0;) close(fd);
}

HANDLER(on_bulk_client, ev_io) { watch(socket_accept(watcher->fd), EV_WRITE, on_writable); }

static void echo(void) { serve(on_echo_clients); }
static void accept_and_close(void) { serve(on_unwanted_clients); }
static void bulk(void) { serve(on_bulk_client); }

/* Turns */

HANDLER(on_idle, ev_idle) { turn_idle(); }

HANDLER(on_check, ev_check) {
  if (turn_check()) ev_break(loop, EVBREAK_ALL);
}

static void turn(void) {
  static ev_idle idle;
  static ev_check check;
  watch(socket_listen(), EV_READ, on_unwanted_clients);
  ev_idle_init(&idle, on_idle);
  ev_set_priority(&idle, 1); /* before the check watcher */
  ev_idle_start(EV_DEFAULT, &idle);
  ev_check_init(&check, on_check);
  ev_check_start(EV_DEFAULT, &check);
  run_measured();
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
  CHECK(ev_default_loop(EVBACKEND_EPOLL));
  return workload_main(argc, argv, workloads);
}
