/* A library that finishes its jobs, and does one more, in its destructor. */
#include <stdio.h>
#include <uv.h>

static uv_loop_t loop;
static uv_work_t request;

static void do_nothing(uv_work_t *work) { (void)work; }

static void say_done(uv_work_t *work, int status) {
  (void)work;
  printf("done %d\n", status);
}

int tidy_start(void) {
  return uv_loop_init(&loop) || uv_queue_work(&loop, &request, do_nothing, say_done);
}

__attribute__((destructor)) static void finish(void) {
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_queue_work(&loop, &request, do_nothing, say_done);
  uv_run(&loop, UV_RUN_DEFAULT);
}
