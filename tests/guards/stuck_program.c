/* A program that knows nothing of the guards. It waits for ever, or with an argument blocks. */
#include <rondo.h>
#include <stdio.h>
#include <unistd.h>

static void say_ready(void *context) {
  (void)context;
  puts("ready");
  fflush(stdout);
}

static void block_for_ever(void *context) {
  say_ready(context);
  for (;;) pause();
}

static __attribute__((noinline)) int forget_a_timer(rondo_loop *loop) {
  return rondo_set_interval(loop, 600000, say_ready, NULL) < 0;
}

int main(int argc, char **argv) {
  (void)argv;
  rondo_loop *loop;
  if (rondo_loop_create(&loop, NULL) < 0 || forget_a_timer(loop)) return 1;
  rondo_set_immediate(loop, argc > 1 ? block_for_ever : say_ready, NULL);
  return rondo_run(loop);
}
