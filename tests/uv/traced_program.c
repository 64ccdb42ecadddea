/* A libuv program for tests/trace/native.test.js. */
#include <stdio.h>
#include <uv.h>

static void on_gone(uv_handle_t *handle) { (void)handle, puts("closed"); }

static void on_beat(uv_timer_t *timer) { uv_close((uv_handle_t *)timer, on_gone); }

int main(void) {
  uv_timer_t timer;
  uv_timer_init(uv_default_loop(), &timer);
  uv_timer_start(&timer, on_beat, 1, 0);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  return uv_loop_close(uv_default_loop()) != 0;
}
