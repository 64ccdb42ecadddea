/* Fails each allocation and each system call of the libuv layer in turn. */
#include <signal.h>

#include "../sweep.h"
#include "layer_scenarios.h"

uv_loop_t loop;

static int create(void) { return uv_loop_init(&loop); }
static bool run(void) { return uv_run(&loop, UV_RUN_DEFAULT); }
static void stop(void) { uv_stop(&loop); }
static int destroy(void) { return uv_loop_close(&loop); }

static void on_closed(uv_handle_t *handle) { pay(handle->data); }

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  if (uv_is_closing(handle)) return;
  handle->data = debt_open();
  uv_close(handle, on_closed);
  debt_settle_start(handle->data, 0);
}

static void close_handles(void) { uv_walk(&loop, close_handle, NULL); }

int main(void) {
  static const scenario scenarios[] = {
      {"empty", reach_goal},  {"tcp", start_tcp},     {"unix", start_unix},
      {"udp", start_udp},     {"child", start_child}, {"terminal", start_terminal},
      {"files", start_files}, {"jobs", start_jobs},   {"handles", start_handles},
  };
  signal(SIGPIPE, SIG_IGN);
  return sweep(&(subject){create, run, stop, close_handles, destroy}, scenarios,
               sizeof scenarios / sizeof *scenarios);
}
