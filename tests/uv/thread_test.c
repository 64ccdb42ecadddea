/* libuv does not promise that these calls work from a second thread, but they do while the loop's
 * own thread is idle, and addons rely on it. */
#include <pthread.h>
#include <unistd.h>

#include "busy_connection.h"
#include "support/uv_fixture.h"

static uv_timer_t timer;
static uv_async_t wakeup;

static void do_nothing(uv_work_t *request) { (void)request; }

static void log_closed(uv_handle_t *handle) {
  (void)handle;
  log_event("closed");
}

static void close_wakeup(uv_async_t *handle) { uv_close((uv_handle_t *)handle, NULL); }

static int work_done;

static void count_work(uv_work_t *request, int status) { work_done += request && !status; }

static void *start_things(void *loop) {
  static uv_work_t work;
  log_event("work:%d", uv_queue_work(loop, &work, do_nothing, count_work));
  log_event("async:%d", uv_async_init(loop, &wakeup, close_wakeup));
  uv_async_send(&wakeup);
  uv_close((uv_handle_t *)&timer, log_closed);
  return NULL;
}

static void lend_the_loop(uv_timer_t *handle) {
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, start_things, handle->loop), 0);
  pthread_join(thread, NULL);
}

static void another_thread_may_start_and_close_things_during_a_callback(void **state) {
  assert_ok(uv_timer_init(*state, &timer));
  assert_ok(uv_timer_start(&timer, lend_the_loop, 0, 0));
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("work:0 async:0 closed");
  assert_int_equal(work_done, 1);
}

static uv_tcp_t connection;

static bool main_thread_sleeps(void) {
  char path[64]; /* qemu makes up /proc/self/stat. */
  snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
  FILE *status = fopen(path, "r");
  char state = 0;
  assert_int_equal(fscanf(status, "%*d (%*[^)]) %c", &state), 1);
  fclose(status);
  return state == 'S';
}

static void *close_once_the_loop_sleeps(void *unused) {
  while (!main_thread_sleeps()) sched_yield();
  uv_close((uv_handle_t *)&connection, log_closed);
  uv_async_send(&wakeup);
  return unused;
}

static void another_thread_may_close_a_connection_while_poll_waits(void **state) {
#ifdef __SANITIZE_THREAD__
  skip(); /* Only the kernel orders the two threads. */
#endif
  int peer = open_busy_connection(*state, &connection);
  assert_ok(uv_async_init(*state, &wakeup, close_wakeup));
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, close_once_the_loop_sleeps, NULL), 0);
  uv_run(*state, UV_RUN_DEFAULT);
  pthread_join(thread, NULL);
  assert_log("closed");
  assert_int_equal(read(peer, &(char){0}, 1), 0);
  close(peer);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(another_thread_may_start_and_close_things_during_a_callback),
      uv_test(another_thread_may_close_a_connection_while_poll_waits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
