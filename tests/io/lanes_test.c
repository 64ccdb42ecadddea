/* The pool's lanes, and the rule for exit. Each test runs in a child, with a pool of its own. */
#include <fcntl.h>
#include <pthread.h>
#include <rondo/private/layer.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/child.h"
#include "support/connection.h"
#include "support/loop_fixture.h"
#include "support/temp_dir.h"

enum { MORE_THAN_A_LANE = 8 };

static sem_t started, gate;
static rondo_loop *loop;

static void begin(void) {
  sem_init(&started, 0, 0);
  sem_init(&gate, 0, 0);
  rondo_loop_options options = {.size = sizeof options, .flags = RONDO_LOOP_NO_INLINE_FILES};
  assert_ok(rondo_loop_create(&loop, &options));
}

static void block(void *unused) {
  (void)unused;
  sem_post(&started);
  sem_wait(&gate);
}

static void ignore(void *unused, int status) { (void)unused, (void)status; }

static void set_flag(void *flag, int64_t result) { *(int *)flag = result < 0 ? -1 : 1; }

static void start_stuck_lookups(void) {
  static uint64_t jobs[MORE_THAN_A_LANE][16];
  for (int i = 0; i < MORE_THAN_A_LANE; i++)
    assert_ok(rondo_lookup_start(loop, (rondo_job *)jobs[i], block, ignore));
}

static void use_files_while_the_other_lanes_are_stuck(void *unused) {
  (void)unused;
  begin();
  start_stuck_lookups();
  for (int i = 0; i < MORE_THAN_A_LANE; i++) rondo_queue_work(loop, block, NULL, NULL);
  int done = 0;
  rondo_file_access(loop, "/", F_OK, set_flag, &done);
  run_until(loop, &done);
  _exit(done != 1);
}

static void slow_lookups_and_hashes_hold_up_no_file_operation(void **state) {
  (void)state;
  assert_child_passes(use_files_while_the_other_lanes_are_stuck, NULL);
}

static void log_access(void *unused, int64_t result) {
  (void)unused, (void)result;
  log_event("file");
}

static void log_done(void *name, int status) {
  (void)status;
  log_text(name);
}

static void share_one_thread(void *unused) {
  (void)unused;
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  begin();
  rondo_queue_work(loop, block, log_done, "first");
  rondo_file_access(loop, "/", F_OK, log_access, NULL);
  rondo_queue_work(loop, block, log_done, "last");
  sem_wait(&started);
  sem_post(&gate);
  sem_post(&gate);
  rondo_run(loop);
  assert_log("first file last");
}

static void with_a_pool_size_all_jobs_share_one_queue(void **state) {
  (void)state;
  assert_child_passes(share_one_thread, NULL);
}

static void finish_late(void *unused) {
  (void)unused;
  sem_post(&started);
  usleep(50000);
  assert_int_equal(write(STDOUT_FILENO, "work ", 5), 5);
}

static void exit_with_jobs_in_every_lane(void *fifo) {
  int never[2];
  begin();
  assert_ok(pipe(never));
  start_stuck_lookups();
  for (int i = 0; i < 4; i++) sem_wait(&started);
  for (int i = 0; i < MORE_THAN_A_LANE; i++) {
    rondo_file_open(loop, fifo, O_RDONLY, 0, set_flag, NULL);
    rondo_file_read(loop, never[0], (char[1]){0}, 1, RONDO_FILE_POSITION, NULL, NULL);
  }
  rondo_queue_work(loop, finish_late, NULL, NULL);
  sem_wait(&started);
  rondo_file_write(loop, STDOUT_FILENO, "write", 5, RONDO_FILE_POSITION, NULL, NULL);
  exit(0);
}

static void exit_waits_for_work_and_changes_but_not_for_reads_fifos_or_lookups(void **state) {
  (void)state;
  const char *fifo = temp_path("fifo");
  assert_ok(mkfifo(fifo, 0600));
  child_result child = run_in_child(exit_with_jobs_in_every_lane, (void *)fifo);
  assert_string_equal(child.output, "work write");
  assert_int_equal(child.status, 0);
}

enum { FILES = 40 };

static const char *numbered(int i) {
  char name[16];
  snprintf(name, sizeof name, "made-%d", i);
  return temp_path(name);
}

/* More opens of a FIFO than the pool has threads for files lie ahead of the others. */
static void create_and_exit(void *fifo) {
  begin();
  for (int i = 0; i < 5; i++) rondo_file_open(loop, fifo, O_WRONLY | O_CREAT, 0600, set_flag, NULL);
  for (int i = 0; i < FILES; i++)
    rondo_file_open(loop, numbered(i), O_WRONLY | O_CREAT, 0600, set_flag, NULL);
  exit(0);
}

static void exit_waits_for_files_to_be_created_but_not_for_a_fifo(void **state) {
  (void)state;
  const char *fifo = temp_path("unread");
  assert_ok(mkfifo(fifo, 0600));
  assert_int_equal(run_in_child(create_and_exit, (void *)fifo).status, 0);
  for (int i = 0; i < FILES; i++) assert_ok(access(numbered(i), F_OK));
}

static pthread_barrier_t meeting;

static void meet(void *unused) {
  (void)unused;
  pthread_barrier_wait(&meeting);
}

static void work_at_the_thread_limit(void *unused) {
  (void)unused;
  begin();
  int done = 0;
  rondo_file_access(loop, "/", F_OK, set_flag, &done);
  run_until(loop, &done);
  assert_ok(setrlimit(RLIMIT_NPROC, &(struct rlimit){1, 1}));
  if (geteuid() == 0) assert_ok(setuid(65534)); /* The limit does not bind root. */
  static uint64_t lookups[4][16];
  pthread_barrier_init(&meeting, NULL, 4);
  for (int i = 0; i < 4; i++) assert_ok(rondo_queue_work(loop, meet, NULL, NULL));
  for (int i = 0; i < 4; i++)
    assert_ok(rondo_lookup_start(loop, (rondo_job *)lookups[i], meet, ignore));
  _exit(rondo_run(loop));
}

static void every_lane_works_when_no_more_threads_can_be_had(void **state) {
  skip_if_emulated("second user in its namespace");
  (void)state;
  assert_child_passes(work_at_the_thread_limit, NULL);
}

static void call_exit(void *unused) {
  (void)unused;
  exit(7);
}

static void exit_from_the_pool(void *unused) {
  (void)unused;
  begin();
  rondo_queue_work(loop, call_exit, NULL, NULL);
  rondo_run(loop);
}

static void work_may_call_exit(void **state) {
  (void)state;
  assert_int_equal(run_in_child(exit_from_the_pool, NULL).status, 7);
}

enum { OUTPUT_SIZE = 1 << 20 };

static void die_at_once(void *unused, int status, size_t written) {
  (void)unused;
  _exit(status || written != OUTPUT_SIZE);
}

static void bytes_reported_as_written_survive_a_sudden_exit(void **state) {
  (void)state;
  static char bytes[OUTPUT_SIZE];
  int ends[2];
  assert_ok(pipe(ends));
  if (fork() == 0) {
    rondo_handle *output;
    begin();
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    rondo_stream_create(loop, &output, RONDO_KIND_PIPE);
    rondo_stream_open(output, ends[1], RONDO_STREAM_WRITABLE);
    rondo_write(output, bytes, sizeof bytes, die_at_once, NULL);
    _exit(rondo_run(loop) + 2);
  }
  close(ends[1]);
  size_t got = 0;
  for (ssize_t size; (size = read(ends[0], bytes, sizeof bytes)) > 0;) got += (size_t)size;
  assert_int_equal(got, OUTPUT_SIZE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slow_lookups_and_hashes_hold_up_no_file_operation),
      cmocka_unit_test(with_a_pool_size_all_jobs_share_one_queue),
      cmocka_unit_test(exit_waits_for_work_and_changes_but_not_for_reads_fifos_or_lookups),
      cmocka_unit_test(exit_waits_for_files_to_be_created_but_not_for_a_fifo),
      cmocka_unit_test(every_lane_works_when_no_more_threads_can_be_had),
      cmocka_unit_test(work_may_call_exit),
      cmocka_unit_test(bytes_reported_as_written_survive_a_sudden_exit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
