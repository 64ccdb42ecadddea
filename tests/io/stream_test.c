/* Reading and writing, on connections that have been busy before. */
#include <errno.h>
#include <limits.h>
#include <rondo/private/layer.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/connection.h"
#include "support/loop_fixture.h"
#include "support/seeded.h"

static connection busy_connection(rondo_loop *loop, rondo_read_fn fn, void *context) {
  connection pair = connection_open(loop);
  connection_make_busy(&pair);
  assert_ok(rondo_read_start(pair.stream, fn, context));
  return pair;
}

static void send_text(const connection *pair, const char *text) {
  assert_int_equal(write(pair->peer, text, strlen(text)), strlen(text));
}

/* Sends until the kernel takes no more, and gives the count. */
static size_t flood(int fd) {
  static char bytes[1 << 16];
  size_t total = 0;
  for (ssize_t sent; (sent = send(fd, bytes, sizeof bytes, MSG_DONTWAIT)) > 0;)
    total += (size_t)sent;
  return total;
}

static void count_bytes(void *total, rondo_handle *stream, const char *data, ssize_t size) {
  (void)stream, (void)data;
  if (size > 0) *(size_t *)total += (size_t)size;
}

static void log_read(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused, (void)stream;
  if (size > 0)
    log_event("%.*s", (int)size, data);
  else
    log_event("%s", size ? strerrorname_np((int)-size) : "end");
}

static void a_paused_stream_reads_nothing_and_its_peer_is_pushed_back(void **state) {
  size_t total = 0;
  connection pair = busy_connection(*state, count_bytes, &total);
  assert_ok(rondo_read_stop(pair.stream));
  size_t sent = flood(pair.peer);
  rondo_set_immediate(*state, log_text, "turn");
  assert_ok(rondo_run(*state));
  assert_int_equal(total, 0);
  close(pair.peer);
  assert_ok(rondo_read_start(pair.stream, count_bytes, &total));
  assert_ok(rondo_run(*state));
  assert_int_equal(total, sent);
}

static void an_end_that_comes_with_the_last_bytes_is_seen(void **state) {
  connection pair = busy_connection(*state, log_read, NULL);
  send_text(&pair, "last");
  close(pair.peer);
  assert_ok(rondo_run(*state));
  assert_log("last end");
}

static void a_reset_is_an_error_that_ends_reading(void **state) {
  connection pair = busy_connection(*state, log_read, NULL);
  setsockopt(pair.peer, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
  close(pair.peer);
  assert_ok(rondo_run(*state));
  assert_log("ECONNRESET");
  assert_int_equal(rondo_read_start(pair.stream, log_read, NULL), -ENOTCONN);
}

static void bytes_behind_urgent_data_are_not_left_waiting(void **state) {
  size_t total = 0;
  connection pair = busy_connection(*state, count_bytes, &total);
  assert_int_equal(send(pair.peer, "ab!", 3, MSG_OOB), 3);
  send_text(&pair, "cd");
  while (total < 4) rondo_run_turn(*state, true);
  assert_int_equal(total, 4);
  close(pair.peer);
}

static struct iovec supply_one_byte(void *unused) {
  (void)unused;
  static char byte;
  return (struct iovec){&byte, 1};
}

static void a_busy_connection_gets_a_bounded_share_and_loses_nothing(void **state) {
  size_t total = 0;
  connection hog = busy_connection(*state, count_bytes, &total);
  connection quiet = busy_connection(*state, log_read, NULL);
  assert_ok(rondo_read_start_into(hog.stream, supply_one_byte, count_bytes, &total));
  assert_int_equal(write(hog.peer, (char[5000]){0}, 5000), 5000);
  send_text(&quiet, "heard");
  while (!*log_contents()) rondo_run_turn(*state, true);
  assert_in_range(total, 0, 2500);
  while (total < 5000) rondo_run_turn(*state, true);
  close(hog.peer);
  close(quiet.peer);
}

static void pause_and_resume_later(void *total, rondo_handle *stream, const char *data,
                                   ssize_t size);

static struct {
  rondo_handle *stream;
  size_t total;
} paused;

static void resume(void *unused) {
  (void)unused;
  rondo_read_start_into(paused.stream, supply_one_byte, pause_and_resume_later, &paused.total);
}

static void pause_and_resume_later(void *total, rondo_handle *stream, const char *data,
                                   ssize_t size) {
  count_bytes(total, stream, data, size);
  rondo_read_stop(stream);
  rondo_set_immediate(rondo_handle_loop(stream), resume, NULL);
}

static void a_pause_that_ends_within_the_turn_loses_nothing(void **state) {
  connection pair = busy_connection(*state, log_read, NULL);
  paused.stream = pair.stream;
  resume(NULL);
  send_text(&pair, "0123456789");
  while (paused.total < 10) rondo_run_turn(*state, true);
  assert_int_equal(paused.total, 10);
  close(pair.peer);
}

static connection rivals[2];

/* Closes the other connection, which is ready too, and puts a quiet socket in its descriptor. */
static void replace_the_other(void *loop, rondo_handle *stream, const char *data, ssize_t size) {
  log_read(NULL, stream, data, size);
  connection *other = &rivals[stream == rivals[0].stream];
  int fd = rondo_handle_fd(other->stream), quiet[2];
  assert_ok(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, quiet));
  rondo_close(other->stream, NULL, NULL);
  assert_int_equal(dup2(quiet[0], fd), fd);
  assert_ok(rondo_stream_create(loop, &other->stream, RONDO_KIND_PIPE));
  assert_ok(rondo_stream_open(other->stream, fd, RONDO_STREAM_READABLE));
  assert_ok(rondo_read_start_into(other->stream, supply_one_byte, log_read, NULL));
}

static void wait_for_bytes(const connection *pair) {
  for (int count = 0; !count;) ioctl(rondo_handle_fd(pair->stream), FIONREAD, &count);
}

static void a_late_event_does_not_reach_a_reused_descriptor(void **state) {
  for (int i = 0; i < 2; i++) rivals[i] = busy_connection(*state, replace_the_other, *state);
  for (int i = 0; i < 2; i++) send_text(&rivals[i], "first");
  for (int i = 0; i < 2; i++) wait_for_bytes(&rivals[i]);
  for (int turn = 0; turn < 3; turn++) rondo_run_turn(*state, false);
  assert_log("first");
}

static void the_socket_is_closed_when_close_returns(void **state) {
  connection pair = busy_connection(*state, log_read, NULL);
  rondo_close(pair.stream, NULL, NULL);
  assert_int_equal(read(pair.peer, &(char){0}, 1), 0);
  close(pair.peer);
  rondo_run(*state);
}

typedef struct write_outcome {
  int done, status;
  size_t written;
} write_outcome;

static write_outcome outcome;

static void note_write(void *unused, int status, size_t written) {
  (void)unused;
  outcome = (write_outcome){1, status, written};
}

static void a_cancelled_write_reports_the_bytes_that_the_peer_gets(void **state) {
  enum { SIZE = 32 << 20 };
  connection pair = connection_open(*state);
  char *bytes = calloc(1, SIZE);
  assert_ok(rondo_write(pair.stream, bytes, SIZE, note_write, NULL));
  size_t queued = rondo_write_queued(pair.stream), got = 0;
  assert_in_range(queued, 1, SIZE - 1);
  assert_int_equal(rondo_try_write(pair.stream, &(struct iovec){bytes, 1}, 1, -1), -EAGAIN);
  rondo_close(pair.stream, NULL, NULL);
  rondo_run(*state);
  for (ssize_t size; (size = read(pair.peer, bytes, SIZE)) > 0;) got += (size_t)size;
  assert_int_equal(outcome.status, -ECANCELED);
  assert_int_equal(outcome.written, SIZE - queued);
  assert_int_equal(got, outcome.written);
  free(bytes);
  close(pair.peer);
}

/* Reads what the loop writes until the end, and compares it. */
static void assert_peer_gets(rondo_loop *loop, const connection *pair, const char *expected,
                             size_t size) {
  static char got[1 << 16];
  assert_ok(rondo_shutdown(pair->stream, NULL, NULL));
  for (ssize_t count = 1; count; rondo_run_turn(loop, false)) {
    count = recv(pair->peer, got, sizeof got, MSG_DONTWAIT);
    if (count <= 0) continue;
    assert_true((size_t)count <= size && !memcmp(got, expected, (size_t)count));
    expected += count;
    size -= (size_t)count;
  }
  assert_int_equal(size, 0);
  assert_int_equal(rondo_write_queued(pair->stream), 0);
  close(pair->peer);
}

enum { PATTERN_SIZE = 12 << 20 };

static char *pattern(void) {
  uint64_t seed = 7, *words = malloc(PATTERN_SIZE);
  for (size_t i = 0; i < PATTERN_SIZE / sizeof *words; i++) words[i] = seeded_next(&seed);
  return (char *)words;
}

static void queued_writes_arrive_in_order_though_their_buffer_is_reused(void **state) {
  connection pair = connection_open(*state);
  static char scratch[100000];
  char *bytes = pattern();
  uint64_t seed = 3;
  size_t at = 0;
  for (size_t size; at + sizeof scratch < PATTERN_SIZE; at += size) {
    size = seeded_below(&seed, 4) ? seeded_below(&seed, sizeof scratch) : 0;
    assert_ok(rondo_write(pair.stream, memcpy(scratch, bytes + at, size), size, NULL, NULL));
  }
  assert_peer_gets(*state, &pair, bytes, at);
  free(bytes);
}

static void a_write_of_more_pieces_than_one_writev_takes_arrives_whole(void **state) {
  enum { PIECES = 3 * IOV_MAX, PIECE = PATTERN_SIZE / PIECES };
  connection pair = connection_open(*state);
  char *bytes = pattern();
  static struct iovec pieces[PIECES];
  size_t at = 0;
  for (size_t i = 0; i < PIECES; at += pieces[i++].iov_len)
    pieces[i] = (struct iovec){bytes + at, i % 7 ? PIECE : 0};
  rondo_write_op *op = malloc(rondo_write_op_size());
  assert_ok(rondo_write_start(pair.stream, op, pieces, PIECES, -1, note_write));
  assert_peer_gets(*state, &pair, bytes, at);
  assert_ok(outcome.status);
  assert_int_equal(outcome.written, at);
  free(op);
  free(bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_paused_stream_reads_nothing_and_its_peer_is_pushed_back),
      loop_test(an_end_that_comes_with_the_last_bytes_is_seen),
      loop_test(a_reset_is_an_error_that_ends_reading),
      loop_test(bytes_behind_urgent_data_are_not_left_waiting),
      loop_test(a_busy_connection_gets_a_bounded_share_and_loses_nothing),
      loop_test(a_pause_that_ends_within_the_turn_loses_nothing),
      loop_test(a_late_event_does_not_reach_a_reused_descriptor),
      loop_test(the_socket_is_closed_when_close_returns),
      loop_test(a_cancelled_write_reports_the_bytes_that_the_peer_gets),
      loop_test(queued_writes_arrive_in_order_though_their_buffer_is_reused),
      loop_test(a_write_of_more_pieces_than_one_writev_takes_arrives_whole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
