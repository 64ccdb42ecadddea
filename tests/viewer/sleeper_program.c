/* A C program for the page to show. */
#include <rondo.h>
#include <stddef.h>

static void on_tick(void *context) { *(int *)context += 1; }

static void on_timer(void *context) { *(int *)context += 2; }

int main(void) {
  rondo_loop *loop;
  int sum = 0;
  if (rondo_loop_create(&loop, NULL) < 0) return 1;
  rondo_set_timeout(loop, 20, on_timer, &sum);
  rondo_next_tick(loop, on_tick, &sum);
  rondo_run(loop);
  rondo_loop_destroy(loop);
  return sum == 3 ? 0 : 1;
}
