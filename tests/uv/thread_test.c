/* libuv does not promise that these calls work from a second thread, but they do while the loop's
 * own thread is idle, and addons rely on it. */
#include <arpa/inet.h>
#include <pthread.h>
#include <unistd.h>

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

static void supply(uv_handle_t *handle, size_t size, uv_buf_t *buffer) {
  (void)handle, (void)size;
  static char bytes[16];
  *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void ignore(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream, (void)size, (void)buffer;
}

/* Gives the peer of a connection that has been read often enough to be on io_uring's ring. */
static int open_busy_connection(uv_loop_t *loop) {
  struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t length = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM, 0), peer = socket(AF_INET, SOCK_STREAM, 0);
  assert_ok(bind(listener, (struct sockaddr *)&address, length));
  assert_ok(listen(listener, 1));
  assert_ok(getsockname(listener, (struct sockaddr *)&address, &length));
  assert_ok(connect(peer, (struct sockaddr *)&address, length));
  assert_ok(uv_tcp_init(loop, &connection));
  assert_ok(uv_tcp_open(&connection, accept(listener, NULL, NULL)));
  close(listener);
  assert_ok(uv_read_start((uv_stream_t *)&connection, supply, ignore));
  for (int i = 0; i < 32; i++) {
    assert_int_equal(write(peer, "x", 1), 1);
    uv_run(loop, UV_RUN_ONCE);
  }
  return peer;
}

static bool main_thread_sleeps(void) {
  FILE *status = fopen("/proc/self/stat", "r");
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
  int peer = open_busy_connection(*state);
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
