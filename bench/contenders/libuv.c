/* The workloads on libuv's API. This one binary runs on libuv, and under `rondo run`. */
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "server.h"

static uv_loop_t *loop;

static void run(void) { uv_run(loop, UV_RUN_DEFAULT); }

static void run_measured(void) {
  workload_begin();
  run();
  workload_end();
}

static void start_idle(uv_idle_cb fn) {
  static uv_idle_t idle;
  uv_idle_init(loop, &idle);
  uv_idle_start(&idle, fn);
}

/* Timers */

static uv_timer_t *timers;

static void on_timer(uv_timer_t *timer) { timer_fired(timer - timers); }
static void on_long_timer(uv_timer_t *timer) { CHECK(!timer); }

static void timers_start_fire(void) {
  workload_begin();
  timers = allocate(plan.count, sizeof *timers);
  uv_update_time(loop);
  for (long i = 0; i < plan.count; i++) {
    uv_timer_init(loop, &timers[i]);
    uv_timer_start(&timers[i], on_timer, short_delay(i), 0);
  }
  workload_note_memory();
  run();
  timers_end();
}

static void restart(long timer) { CHECK(uv_timer_again(&timers[timer]) == 0); }

static void on_restart_turn(uv_idle_t *idle) {
  if (restart_some(restart)) uv_stop(idle->loop);
}

static void timers_rearm(void) {
  timers = allocate(plan.width, sizeof *timers);
  for (long i = 0; i < plan.width; i++) {
    uv_timer_init(loop, &timers[i]);
    uv_timer_start(&timers[i], on_long_timer, long_delay(i), long_delay(i));
  }
  start_idle(on_restart_turn);
  run_measured();
  for (long i = 0; i < plan.width; i++) CHECK(uv_is_active((uv_handle_t *)&timers[i]));
}

/* Wake-ups */

static struct side {
  _Alignas(64) uv_loop_t loop;
  uv_async_t wakeup;
} ping, pong;

static void on_ping(uv_async_t *wakeup) {
  if (operation_finish())
    uv_stop(wakeup->loop);
  else
    uv_async_send(&pong.wakeup);
}

static void on_pong(uv_async_t *wakeup) {
  uv_async_send(&ping.wakeup);
  if (pong_returned()) uv_stop(wakeup->loop);
}

static void run_ping(void) {
  uv_async_send(&pong.wakeup);
  uv_run(&ping.loop, UV_RUN_DEFAULT);
}

static void run_pong(void) { uv_run(&pong.loop, UV_RUN_DEFAULT); }

static void pingpong(void) {
  CHECK(uv_loop_init(&ping.loop) == 0 && uv_async_init(&ping.loop, &ping.wakeup, on_ping) == 0);
  CHECK(uv_loop_init(&pong.loop) == 0 && uv_async_init(&pong.loop, &pong.wakeup, on_pong) == 0);
  pingpong_run(run_ping, run_pong);
}

/* Pool jobs and file reads. A chain does one operation after another. */

typedef struct chain {
  union { /* first, so that a request is its chain */
    uv_work_t work;
    uv_fs_t fs;
  };
  uv_timer_t pacer;
  bool worked;
  int fd;
  int64_t size;
  char data[FILE_SIZE];
} chain;

static chain *chains;
static void (*chain_operation)(chain *);
static const char *path;

static void chain_start(chain *self) {
  if (operation_start()) chain_operation(self);
}

static void on_pacer(uv_timer_t *pacer) { chain_start(pacer->data); }

static void chain_finish(chain *self) {
  operation_finish();
  if (plan.pace)
    uv_timer_start(&self->pacer, on_pacer, plan.pace, 0);
  else
    chain_start(self);
}

static void run_chains(void (*operation)(chain *)) {
  chain_operation = operation;
  chains = allocate(plan.width, sizeof *chains);
  workload_begin();
  for (chain *self = chains; self < chains + plan.width; self++) {
    uv_timer_init(loop, &self->pacer);
    self->pacer.data = self;
    chain_start(self);
  }
  run();
  workload_end();
}

static void on_work(uv_work_t *request) { ((chain *)request)->worked = true; }

static void on_work_done(uv_work_t *request, int status) {
  CHECK(status == 0 && ((chain *)request)->worked);
  chain_finish((chain *)request);
}

static void queue_work(chain *self) {
  self->worked = false;
  CHECK(uv_queue_work(loop, &self->work, on_work, on_work_done) == 0);
}

static void work(void) { run_chains(queue_work); }

static chain *file_step_done(uv_fs_t *request) {
  CHECK(request->result >= 0);
  uv_fs_req_cleanup(request);
  return (chain *)request;
}

static void on_file_close(uv_fs_t *request) { chain_finish(file_step_done(request)); }

static void on_file_read(uv_fs_t *request) {
  chain *self = file_step_done(request);
  file_check(self->data, self->size, request->result);
  CHECK(uv_fs_close(loop, request, self->fd, on_file_close) == 0);
}

static void on_file_stat(uv_fs_t *request) {
  chain *self = file_step_done(request);
  self->size = (int64_t)request->statbuf.st_size;
  uv_buf_t buffer = uv_buf_init(self->data, FILE_SIZE);
  CHECK(uv_fs_read(loop, request, self->fd, &buffer, 1, 0, on_file_read) == 0);
}

static void on_file_open(uv_fs_t *request) {
  chain *self = file_step_done(request);
  self->fd = (int)request->result;
  CHECK(uv_fs_fstat(loop, request, self->fd, on_file_stat) == 0);
}

static void open_file(chain *self) {
  CHECK(uv_fs_open(loop, &self->fs, path, O_RDONLY, 0, on_file_open) == 0);
}

static void readfile(void) {
  path = file_create();
  run_chains(open_file);
}

/* Servers */

static int listen_with(uv_connection_cb fn) {
  static uv_tcp_t listener;
  struct sockaddr_in address = loopback_address(0);
  int fd;
  CHECK(uv_tcp_init(loop, &listener) == 0);
  CHECK(uv_tcp_bind(&listener, (struct sockaddr *)&address, 0) == 0);
  CHECK(uv_listen((uv_stream_t *)&listener, BACKLOG, fn) == 0);
  CHECK(uv_fileno((uv_handle_t *)&listener, &fd) == 0);
  return fd;
}

static void serve(uv_connection_cb fn) {
  server_announce(listen_with(fn));
  run();
}

static uv_stream_t *take(uv_stream_t *listener, int status) {
  uv_tcp_t *connection = malloc(sizeof *connection);
  CHECK(status == 0 && connection && uv_tcp_init(loop, connection) == 0);
  CHECK(uv_accept(listener, (uv_stream_t *)connection) == 0);
  return (uv_stream_t *)connection;
}

static void on_closed(uv_handle_t *connection) { free(connection); }
static void drop(uv_stream_t *connection) { uv_close((uv_handle_t *)connection, on_closed); }

static void supply(uv_handle_t *connection, size_t suggested, uv_buf_t *buffer) {
  static char shared[BLOCK_SIZE];
  (void)connection, (void)suggested;
  *buffer = (uv_buf_t){.base = shared, .len = sizeof shared};
}

/* A client has one small message under way, so it always fits. */
static void on_read(uv_stream_t *connection, ssize_t size, const uv_buf_t *buffer) {
  uv_buf_t answer = {.base = buffer->base, .len = size};
  if (size > 0) CHECK(uv_try_write(connection, &answer, 1) == size);
  if (size < 0) drop(connection);
}

static void on_echo_client(uv_stream_t *listener, int status) {
  CHECK(uv_read_start(take(listener, status), supply, on_read) == 0);
}

static void on_unwanted_client(uv_stream_t *listener, int status) { drop(take(listener, status)); }

static void pour(uv_stream_t *connection);

static void on_poured(uv_write_t *request, int status) {
  CHECK(status == 0);
  if (operation_finish())
    drop(request->handle);
  else
    pour(request->handle);
}

static void pour(uv_stream_t *connection) {
  static uv_write_t request;
  uv_buf_t buffer = uv_buf_init(block, BLOCK_SIZE);
  CHECK(uv_write(&request, connection, &buffer, 1, on_poured) == 0);
}

static void on_bulk_client(uv_stream_t *listener, int status) { pour(take(listener, status)); }

static void echo(void) { serve(on_echo_client); }
static void accept_and_close(void) { serve(on_unwanted_client); }
static void bulk(void) { serve(on_bulk_client); }

/* An echo server that has used the pool, and has a timer far ahead. */
static void idle(void) {
  static uv_timer_t timer;
  static chain job;
  CHECK(uv_queue_work(loop, &job.work, on_work, NULL) == 0);
  uv_timer_init(loop, &timer);
  uv_timer_start(&timer, on_long_timer, HOUR_IN_MILLISECONDS, 0);
  echo();
}

/* Turns */

static void on_idle(uv_idle_t *handle) {
  (void)handle;
  turn_idle();
}

static void on_check(uv_check_t *check) {
  if (turn_check()) uv_stop(check->loop);
}

static void turn(void) {
  static uv_check_t check;
  listen_with(on_unwanted_client);
  start_idle(on_idle);
  uv_check_init(loop, &check);
  uv_check_start(&check, on_check);
  run_measured();
}

static void version(void) { puts(uv_version_string()); }

int main(int argc, char **argv) {
  static const workload workloads[] = {
      {"timers-start-fire", timers_start_fire},
      {"timers-rearm", timers_rearm},
      {"turn", turn},
      {"pingpong", pingpong},
      {"work", work},
      {"readfile", readfile},
      {"echo", echo},
      {"accept", accept_and_close},
      {"bulk", bulk},
      {"idle", idle},
      {"version", version},
      {NULL, NULL},
  };
  loop = uv_default_loop();
  CHECK(loop);
  return workload_main(argc, argv, workloads);
}
