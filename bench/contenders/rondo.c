/* The workloads on rondo's own API. They use its ordinary tier: the libuv layer shows the lower. */
#include <fcntl.h>
#include <rondo.h>

#include "server.h"

static rondo_loop *loop;

static void run(void) { CHECK(rondo_run(loop) >= 0); }

static void run_measured(void) {
  workload_begin();
  run();
  workload_end();
}

static void start_hook(rondo_phase phase, rondo_fn fn) {
  rondo_handle *hook;
  CHECK(rondo_hook_create(loop, &hook, phase, fn, NULL) == 0 && rondo_hook_start(hook) == 0);
}

static void *as_context(long number) {
  return (void *)number; /* NOLINT(performance-no-int-to-ptr) */
}

/* Timers */

static rondo_id *timers;

static void on_timer(void *timer) { timer_fired((long)timer); }
static void on_long_timer(void *unused) { CHECK(unused); }

static void timers_start_fire(void) {
  workload_begin();
  for (long i = 0; i < plan.count; i++)
    rondo_set_timer(loop, short_delay(i) * RONDO_MILLISECOND, 0, on_timer, as_context(i));
  workload_note_memory();
  run();
  timers_end();
}

static void restart(long timer) { CHECK(rondo_restart(loop, timers[timer]) == 0); }

static void on_restart_turn(void *unused) {
  (void)unused;
  if (restart_some(restart)) rondo_stop(loop);
}

static void timers_rearm(void) {
  timers = allocate(plan.width, sizeof *timers);
  for (long i = 0; i < plan.width; i++)
    timers[i] = rondo_set_timeout(loop, long_delay(i), on_long_timer, NULL);
  start_hook(RONDO_PHASE_IDLE, on_restart_turn);
  run_measured();
  for (long i = 0; i < plan.width; i++) CHECK(rondo_cancel(loop, timers[i]) == 0);
}

/* Wake-ups */

static struct side {
  rondo_loop *loop;
  rondo_handle *wakeup;
} ping, pong;

static void on_ping(void *own_loop) {
  if (operation_finish())
    rondo_stop(own_loop);
  else
    rondo_wakeup_send(pong.wakeup);
}

static void on_pong(void *own_loop) {
  rondo_wakeup_send(ping.wakeup);
  if (pong_returned()) rondo_stop(own_loop);
}

static void run_ping(void) {
  rondo_wakeup_send(pong.wakeup);
  rondo_run(ping.loop);
}

static void run_pong(void) { rondo_run(pong.loop); }

static void side_init(struct side *side, rondo_fn fn) {
  CHECK(rondo_loop_create(&side->loop, NULL) == 0);
  CHECK(rondo_wakeup_create(side->loop, &side->wakeup, fn, side->loop) == 0);
}

static void pingpong(void) {
  side_init(&ping, on_ping);
  side_init(&pong, on_pong);
  pingpong_run(run_ping, run_pong);
}

/* Pool jobs and file reads. A chain does one operation after another. */

typedef struct chain {
  bool worked;
  int fd;
  int64_t size;
  char data[FILE_SIZE];
} chain;

static chain *chains;
static void (*chain_operation)(chain *);
static const char *path;

static void chain_start(void *self) {
  if (operation_start()) chain_operation(self);
}

static void chain_finish(chain *self) {
  operation_finish();
  if (plan.pace)
    rondo_set_timeout(loop, plan.pace, chain_start, self);
  else
    chain_start(self);
}

static void run_chains(void (*operation)(chain *)) {
  chain_operation = operation;
  chains = allocate(plan.width, sizeof *chains);
  workload_begin();
  for (long i = 0; i < plan.width; i++) chain_start(&chains[i]);
  run();
  workload_end();
}

static void on_work(void *self) { ((chain *)self)->worked = true; }

static void on_work_done(void *self, int status) {
  CHECK(status == 0 && ((chain *)self)->worked);
  chain_finish(self);
}

static void queue_work(chain *self) {
  self->worked = false;
  CHECK(rondo_queue_work(loop, on_work, on_work_done, self) > 0);
}

static void work(void) { run_chains(queue_work); }

static void on_file_close(void *self, int64_t result) {
  CHECK(result == 0);
  chain_finish(self);
}

static void on_file_read(void *context, int64_t size) {
  chain *self = context;
  file_check(self->data, self->size, size);
  CHECK(rondo_file_close(loop, self->fd, on_file_close, self) > 0);
}

static void on_file_stat(void *context, int status, const rondo_stat *stat) {
  chain *self = context;
  CHECK(status == 0);
  self->size = (int64_t)stat->size;
  CHECK(rondo_file_read(loop, self->fd, self->data, FILE_SIZE, 0, on_file_read, self) > 0);
}

static void on_file_open(void *context, int64_t fd) {
  chain *self = context;
  self->fd = (int)fd;
  CHECK(fd >= 0 && rondo_file_fstat(loop, self->fd, on_file_stat, self) > 0);
}

static void open_file(chain *self) {
  CHECK(rondo_file_open(loop, path, O_RDONLY, 0, on_file_open, self) > 0);
}

static void readfile(void) {
  path = file_create();
  run_chains(open_file);
}

/* Ticks and promises */

static void on_tick(void *unused) {
  operation_finish();
  if (operation_start()) rondo_next_tick(loop, on_tick, unused);
}

static void ticks(void) {
  workload_begin();
  for (long i = 0; i < plan.width && operation_start(); i++) rondo_next_tick(loop, on_tick, NULL);
  workload_note_memory();
  run();
  workload_end();
}

static void promise_step(void);

static void on_fulfilled(void *unused, void *value, rondo_promise *result) {
  (void)unused, (void)result;
  CHECK((long)value == tally.finished);
  if (!operation_finish()) promise_step();
}

/* Promise.resolve(finished).then(on_fulfilled) */
static void promise_step(void) {
  rondo_promise *promise;
  CHECK(rondo_promise_create(loop, &promise) == 0);
  rondo_promise_resolve(promise, as_context(tally.finished), NULL);
  rondo_promise_then(promise, NULL, on_fulfilled, NULL, NULL, NULL);
  rondo_promise_release(promise);
}

static void promises(void) {
  promise_step();
  run_measured();
}

/* Servers */

static int listen_with(rondo_connection_fn fn) {
  rondo_address address = {.v4 = loopback_address(0)};
  rondo_handle *listener;
  CHECK(rondo_tcp_listen(loop, &listener, &address, 0, fn, NULL) == 0);
  return rondo_handle_fd(listener);
}

static void serve(rondo_connection_fn fn) {
  server_announce(listen_with(fn));
  run();
}

static void on_read(void *unused, rondo_handle *connection, const char *data, ssize_t size) {
  if (size > 0)
    CHECK(rondo_write(connection, data, size, NULL, unused) == 0);
  else
    rondo_close(connection, NULL, NULL);
}

static void on_echo_client(void *unused, rondo_handle *connection, int status) {
  CHECK(status == 0 && rondo_read_start(connection, on_read, unused) == 0);
}

static void on_unwanted_client(void *unused, rondo_handle *connection, int status) {
  CHECK(status == 0 && rondo_close(connection, NULL, unused) == 0);
}

static void on_poured(void *connection, int status, size_t written) {
  CHECK(status == 0 && written == BLOCK_SIZE);
  if (operation_finish())
    rondo_close(connection, NULL, NULL);
  else
    CHECK(rondo_write(connection, block, BLOCK_SIZE, on_poured, connection) == 0);
}

static void on_bulk_client(void *unused, rondo_handle *connection, int status) {
  (void)unused;
  CHECK(status == 0 && rondo_write(connection, block, BLOCK_SIZE, on_poured, connection) == 0);
}

static void echo(void) { serve(on_echo_client); }
static void accept_and_close(void) { serve(on_unwanted_client); }
static void bulk(void) { serve(on_bulk_client); }

/* An echo server that has used the pool, and has a timer far ahead. */
static void idle(void) {
  static chain job;
  CHECK(rondo_queue_work(loop, on_work, NULL, &job) > 0);
  CHECK(rondo_set_timeout(loop, HOUR_IN_MILLISECONDS, on_long_timer, NULL) > 0);
  echo();
}

/* Turns */

static void on_idle(void *unused) {
  (void)unused;
  turn_idle();
}

static void on_check(void *unused) {
  (void)unused;
  if (turn_check()) rondo_stop(loop);
}

static void turn(void) {
  listen_with(on_unwanted_client);
  start_hook(RONDO_PHASE_IDLE, on_idle);
  start_hook(RONDO_PHASE_CHECK, on_check);
  run_measured();
}

int main(int argc, char **argv) {
  static const workload workloads[] = {
      {"timers-start-fire", timers_start_fire},
      {"timers-rearm", timers_rearm},
      {"turn", turn},
      {"pingpong", pingpong},
      {"work", work},
      {"readfile", readfile},
      {"ticks", ticks},
      {"promises", promises},
      {"echo", echo},
      {"accept", accept_and_close},
      {"bulk", bulk},
      {"idle", idle},
      {NULL, NULL},
  };
  CHECK(rondo_loop_create(&loop, NULL) == 0);
  return workload_main(argc, argv, workloads);
}
