/* The loop when the kernel itself has run out of something, or forbids it. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/child.h"
#include "support/connection.h"
#include "support/filter.h"
#include "support/loop_fixture.h"

static rondo_loop *loop;

/* Runs a test's body in a child, on a loop of its own. */
static void in_child(void *body) {
  assert_ok(rondo_loop_create(&loop, NULL));
  ((void (*)(void))body)();
  _exit(0);
}

static void run_body(void **body) { assert_child_passes(in_child, *body); }

#define child_test(body) \
  { #body, run_body, NULL, NULL, (void *)(body) }

static void limit_descriptors(rlim_t count) {
  struct rlimit limit;
  assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = count;
  assert_ok(setrlimit(RLIMIT_NOFILE, &limit));
}

static void set_flag(void *flag) { *(int *)flag = 1; }

/* A loop that spins makes thousands of turns in this time. A busy machine only makes them fewer. */
static void assert_loop_rests(void) {
  rondo_metrics before = {.size = sizeof before}, after = before;
  int over = 0;
  assert_ok(rondo_loop_metrics(loop, &before));
  assert_ok(rondo_set_timeout(loop, 120, set_flag, &over));
  run_until(loop, &over);
  assert_ok(rondo_loop_metrics(loop, &after));
  assert_in_range(after.turns - before.turns, 1, 60);
}

static int accepted, refusal;

static void on_connection(void *unused, rondo_handle *stream, int status) {
  (void)unused, (void)stream;
  accepted += status == 0;
  if (status) refusal = status;
}

/* Under this limit even the spare descriptor is of no use, as when another thread has taken it. */
static void with_no_descriptor_at_all_a_listener_rests_and_then_takes_who_waited(void) {
  rondo_handle *listener;
  rondo_address address = loopback(0);
  assert_ok(rondo_tcp_listen(loop, &listener, &address, 0, on_connection, NULL));
  connect_to(listener);
  limit_descriptors(0);
  assert_loop_rests();
  assert_int_equal(refusal, -EMFILE);
  limit_descriptors(64);
  run_until(loop, &accepted);

  /* It has a spare again, with which to turn the next client away. */
  int client = connect_to(listener);
  while (dup(client) >= 0) continue;
  refusal = 0;
  run_until(loop, &refusal);
  assert_int_equal(read(client, &(char){0}, 1), 0);
}

static void note_size(void *got, rondo_handle *stream, const char *data, ssize_t size) {
  (void)stream, (void)data;
  *(int *)got = (int)size;
}

static void pass_descriptor(rondo_handle *pair[2], int fd) {
  int got = 0;
  assert_ok(rondo_write_with_fd(pair[0], "x", 1, fd, NULL, NULL));
  assert_ok(rondo_read_start(pair[1], note_size, &got));
  run_until(loop, &got);
  assert_int_equal(got, 1);
}

static void a_passed_descriptor_that_finds_no_room_leaves_an_error_in_its_place(void) {
  rondo_handle *pair[2];
  assert_ok(rondo_unix_pair(loop, pair, RONDO_STREAM_PASS_FDS));
  limit_descriptors(0);
  pass_descriptor(pair, STDOUT_FILENO);
  limit_descriptors(64);
  pass_descriptor(pair, STDOUT_FILENO);
  assert_int_equal(rondo_received_fd_take(pair[1]), -EMFILE);
  assert_ok(rondo_received_fd_take(pair[1]));
  assert_int_equal(rondo_received_fd_take(pair[1]), -EAGAIN);
}

#ifndef RONDO_EMULATED /* qemu has no seccomp filters. */

/* As when fs.epoll.max_user_watches is used up. */
static void a_descriptor_for_which_epoll_has_no_room_is_served_without_spinning(void) {
  int ends[2], got = 0;
  rondo_handle *stream;
  assert_ok(pipe(ends));
  assert_ok(rondo_pipe_open(loop, &stream, ends[0], 0));
  filter_call(SYS_epoll_ctl, SECCOMP_RET_ERRNO | ENOSPC);
  assert_ok(rondo_read_start(stream, note_size, &got));
  assert_loop_rests();
  assert_int_equal(write(ends[1], "x", 1), 1);
  run_until(loop, &got);
  assert_int_equal(got, 1);
}

static void assert_fine_timer_waits(void) {
  assert_ok(rondo_set_timer(loop, 50500000, 0, log_text, "timer"));
  assert_int_equal(rondo_run_turn(loop, true), 0);
  assert_log("timer");
}

static void timers_work_under_a_filter_that_kills_on_precise_waits(void) {
  filter_call(SYS_epoll_pwait2, SECCOMP_RET_KILL_PROCESS);
  assert_fine_timer_waits();
}

static void timers_work_under_a_filter_that_refuses_precise_waits_with_any_error(void) {
  filter_call(SYS_epoll_pwait2, SECCOMP_RET_ERRNO | EACCES);
  assert_fine_timer_waits();
  struct rusage before, after;
  getrusage(RUSAGE_THREAD, &before);
  assert_fine_timer_waits();
  getrusage(RUSAGE_THREAD, &after);
  assert_true(after.ru_nvcsw > before.ru_nvcsw); /* It slept. */
}

#endif

int main(void) {
  const struct CMUnitTest tests[] = {
      child_test(with_no_descriptor_at_all_a_listener_rests_and_then_takes_who_waited),
      child_test(a_passed_descriptor_that_finds_no_room_leaves_an_error_in_its_place),
#ifndef RONDO_EMULATED
      child_test(a_descriptor_for_which_epoll_has_no_room_is_served_without_spinning),
      child_test(timers_work_under_a_filter_that_kills_on_precise_waits),
      child_test(timers_work_under_a_filter_that_refuses_precise_waits_with_any_error),
#endif
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
