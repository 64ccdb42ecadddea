/* server_program TIMERS: echoes, and holds that many timers. */
#include <stdio.h>
#include <stdlib.h>

#include "soaker.h"

typedef struct timer {
  rondo_id id;
  rondo_time delay, due;
} timer;

static timer *timers;
static size_t timer_count, fired, changed;
static rondo_handle *listener;

static void arm(timer *one);

static void on_timer(void *context) {
  timer *one = context;
  CHECK(rondo_clock() >= one->due);
  fired++;
  arm(one);
}

static void arm(timer *one) {
  one->delay = RONDO_MILLISECOND + below(120 * RONDO_SECOND);
  one->due = rondo_clock() + one->delay;
  one->id = rondo_set_timer(loop, one->delay, 0, on_timer, one);
  CHECK(one->id > 0);
}

static void churn(void *unused) {
  (void)unused;
  for (int i = 0; i < 50; i++, changed += 2) {
    timer *restarted = &timers[below(timer_count)], *replaced = &timers[below(timer_count)];
    restarted->due = rondo_clock() + restarted->delay;
    CHECK(rondo_restart(loop, restarted->id) == 0 && rondo_cancel(loop, replaced->id) == 0);
    arm(replaced);
  }
}

static void on_shutdown(void *stream, int status) {
  CHECK(status == 0 && rondo_close(stream, NULL, NULL) == 0);
}

static void on_data(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused;
  CHECK(size >= 0);
  CHECK((size ? rondo_write(stream, data, (size_t)size, NULL, NULL)
              : rondo_shutdown(stream, on_shutdown, stream)) == 0);
}

static void on_connection(void *unused, rondo_handle *stream, int status) {
  (void)unused;
  CHECK(status == 0 && rondo_read_start(stream, on_data, NULL) == 0);
}

static void start(void *unused) {
  (void)unused;
  rondo_address address;
  CHECK(rondo_address_parse(&address, "127.0.0.1", 0) == 0);
  CHECK(rondo_tcp_listen(loop, &listener, &address, RONDO_TCP_NO_DELAY, on_connection, NULL) == 0);
  for (size_t i = 0; i < timer_count; i++) arm(&timers[i]);
}

static void report(void *unused) {
  (void)unused;
  rondo_address address;
  CHECK(rondo_local_address(listener, &address) == 0);
  rondo_time now = rondo_clock(), oldest = now;
  for (size_t i = 0; i < timer_count; i++)
    if (timers[i].due < oldest) oldest = timers[i].due;
  printf("{\"port\":%d,\"fired\":%zu,\"changed\":%zu,\"overdue\":%zu}\n",
         rondo_address_port(&address), fired, changed, (now - oldest) / RONDO_MILLISECOND);
}

static void finish(void *unused) {
  (void)unused;
  CHECK(rondo_close(listener, NULL, NULL) == 0);
  for (size_t i = 0; i < timer_count; i++) CHECK(rondo_cancel(loop, timers[i].id) == 0);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  timer_count = strtoul(argv[1], NULL, 10);
  timers = calloc(timer_count, sizeof *timers);
  soak(&(soaker){start, churn, report, finish});
  free(timers);
}
