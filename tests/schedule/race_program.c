/* Prints "stat timer" in the usual order, and fails in the other. With an argument, it then waits
 * for that which never comes. */
#include <rondo.h>
#include <stdio.h>

static bool has_stat, timer_won;

static void on_stat(void *context, int status, const rondo_stat *stat) {
  (void)context, (void)status, (void)stat;
  has_stat = true;
  puts("stat");
}

static void on_timer(void *context) {
  (void)context;
  timer_won = !has_stat;
  puts("timer");
}

static void never(void *context) { (void)context; }

int main(int argc, char **argv) {
  rondo_loop *loop = NULL;
  rondo_handle *wakeup = NULL;
  if (rondo_loop_create(&loop, NULL) < 0) return 2;
  rondo_file_stat(loop, argv[0], 0, on_stat, NULL);
  rondo_set_timeout(loop, 5, on_timer, NULL);
  rondo_run(loop);
  if (argc > 1 && timer_won && rondo_wakeup_create(loop, &wakeup, never, NULL) == 0)
    rondo_run(loop);
  rondo_loop_destroy(loop);
  return timer_won;
}
