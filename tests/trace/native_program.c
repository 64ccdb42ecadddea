/* Something to trace. Given a directory, it records itself there. */
#include <rondo.h>
#include <stdio.h>
#include <unistd.h>

static rondo_loop *loop;

static void on_tick(void *context) { (void)context, puts("tick"); }
static void never(void *context) { (void)context, puts("never"); }
static void work(void *context) { (void)context; }

static void on_timer(void *context) {
  (void)context;
  fputc(0xc3, stderr);
  fputc(0xa9, stderr);
  fprintf(stderr, " %d\n", 2);
}

static void on_worked(void *context, int status) {
  (void)context;
  rondo_set_timeout(loop, 1, on_timer, NULL);
  rondo_next_tick(loop, on_tick, NULL);
  printf("worked %d\n", status);
}

int main(int argc, char **argv) {
  if (rondo_loop_create(&loop, NULL) < 0) return 1;
  if (argc > 1 && rondo_trace_start(loop, argv[1], 0) < 0) return 2;
  rondo_queue_work(loop, work, on_worked, NULL);
  rondo_cancel(loop, rondo_set_timeout(loop, 5000, never, NULL));
  if (write(STDOUT_FILENO, "main\n", 5) != 5) return 3;
  rondo_run(loop);
  return rondo_loop_destroy(loop) < 0;
}
