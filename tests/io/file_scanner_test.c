/* A file scanner, which has the kernel hold each open or read of one file until it permits it. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/fanotify.h>
#include <unistd.h>

#include "file_results.h"
#include "support/child.h"
#include "support/temp_dir.h"

enum { SKIPPED = 77, CALLS = 3 };

static int scanner;

static void *permit_slowly(void *unused) {
  for (struct fanotify_event_metadata event; read(scanner, &event, sizeof event) > 0;) {
    usleep(10000);
    struct fanotify_response answer = {event.fd, FAN_ALLOW};
    assert_int_equal(write(scanner, &answer, sizeof answer), sizeof answer);
    close(event.fd);
  }
  return unused;
}

static void use_scanned_file(void *scanned_calls) {
  uint64_t calls = *(uint64_t *)scanned_calls;
  const char *path = temp_path("scanned");
  rondo_loop *loop;
  assert_ok(rondo_loop_create(&loop, NULL));
  meet_mount(loop, path);
  scanner = fanotify_init(FAN_CLASS_CONTENT, O_RDONLY);
  if (scanner < 0 || fanotify_mark(scanner, FAN_MARK_ADD, calls, AT_FDCWD, path)) _exit(SKIPPED);
  assert_ok(pthread_create(&(pthread_t){0}, NULL, permit_slowly, NULL));

  int fd = open(path, O_RDONLY);
  char byte;
  for (int i = 0; i < CALLS; i++) {
    note_counts(loop);
    rondo_id id = calls == FAN_OPEN_PERM
                      ? rondo_file_open(loop, path, O_RDONLY, 0, got_result, NULL)
                      : rondo_file_read(loop, fd, &byte, 1, 0, got_result, NULL);
    assert_ok(i ? finish_where(loop, id, false) : finish(loop, id));
  }
  assert_ok(finish_inline(loop, rondo_file_stat(loop, path, 0, got_stat, NULL)));
  _exit(0);
}

/* In a child, since the mount stays marked as slow. */
static void only_the_first_scanned_call_holds_the_loop(void **state) {
  need_inline(*state);
  temp_file("scanned", "text");
  uint64_t calls[] = {FAN_OPEN_PERM, FAN_ACCESS_PERM};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    child_result child = run_in_child(use_scanned_file, &calls[i]);
    if (child.status == SKIPPED) skip();
    if (child.status) fail_msg("%s", child.output);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {loop_test(only_the_first_scanned_call_holds_the_loop)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
