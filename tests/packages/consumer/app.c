#include <rondo.h>
#include <stdio.h>

static void say(void *text) { puts(text); }

static void on_done(void *context, int status) {
  (void)context;
  printf("done %d\n", status);
}

int main(void) {
  rondo_loop *loop = NULL;
  if (rondo_loop_create(&loop, NULL) < 0) return 1;
  rondo_next_tick(loop, say, "tick");
  rondo_run(loop);
  rondo_queue_work(loop, say, on_done, "work");
  rondo_run(loop);
  return rondo_loop_destroy(loop) < 0;
}
