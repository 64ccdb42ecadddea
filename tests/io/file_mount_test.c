/* Inline file operations on other kinds of mount, each made in a child's own mount namespace. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "file_results.h"
#include "fuse_mock.h"
#include "support/child.h"
#include "support/temp_dir.h"

enum { CANNOT_MOUNT = 77 };

static rondo_loop *loop;
static char buffer[100];

#define RUN(name, fn, ...) finish(loop, rondo_file_##name(loop, __VA_ARGS__, fn, NULL))

/* Gives the child a loop, and a tmpfs as its working directory. */
static void enter_namespace(void) {
  if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
      mount("test", temp_path("scratch"), "tmpfs", 0, NULL))
    _exit(CANNOT_MOUNT);
  assert_ok(chdir(temp_path("scratch")));
  const char *names[] = {"mount", "lower", "upper", "work"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) assert_ok(mkdir(names[i], 0700));
  assert_ok(rondo_loop_create(&loop, NULL));
}

static void enter_namespace_with_fuse(void) {
  int device = open("/dev/fuse", O_RDWR);
  if (device < 0) _exit(CANNOT_MOUNT);
  close(device);
  enter_namespace();
}

static void in_child(void (*body)(void *), void *context) {
  mkdir(temp_path("scratch"), 0700);
  child_result result = run_in_child(body, context);
  if (result.status == CANNOT_MOUNT) {
    print_message("this process may not make such a mount\n");
    skip();
  }
  if (result.status) fail_msg("the child ended with %d:\n%s", result.status, result.output);
}

static void write_file(const char *path) {
  int fd = open(path, O_WRONLY | O_CREAT, 0600);
  assert_int_equal(write(fd, FUSE_MOCK_TEXT, strlen(FUSE_MOCK_TEXT)), strlen(FUSE_MOCK_TEXT));
  close(fd);
}

/* Gives how many of its operations went to the pool. */
static uint64_t use_file(const char *path) {
  uint64_t before = metrics_of(loop).jobs_pooled;
  assert_ok(RUN(stat, got_stat, path, 0));
  assert_ok(RUN(access, got_result, path, R_OK));
  assert_int_equal(RUN(readlink, got_path, "mount/file"), -EINVAL);
  int fd = (int)RUN(open, got_result, path, O_RDONLY, 0);
  assert_ok(RUN(fstat, got_stat, fd));
  assert_int_equal(RUN(read, got_result, fd, buffer, sizeof buffer, -1), strlen(FUSE_MOCK_TEXT));
  assert_ok(RUN(close, got_result, fd));
  assert_ok(RUN(read_all, got_contents, path));
  assert_string_equal(last.text, FUSE_MOCK_TEXT);
  return metrics_of(loop).jobs_pooled - before;
}

static void use_fuse(void *valid_seconds) {
  enter_namespace_with_fuse();
  fuse_counts *counts = fuse_mock_mount("mount", *(unsigned *)valid_seconds);
  assert_ok(symlink("mount/file", "link"));
  for (int round = 0; round < 3; round++) {
    use_file("mount/file");
    use_file("link");
    assert_ok(RUN(stat, got_stat, "mount", 0));
    assert_int_equal(RUN(stat, got_stat, "mount/missing", 0), -ENOENT);
  }
  assert_int_equal(counts->from_mounter, 0);
  assert_true(counts->from_others > 0);
  assert_ok(close(open("mount/file", O_RDONLY)));
  assert_true(counts->from_mounter > 0);
}

static void the_loop_never_waits_for_a_fuse_server(void **state) {
  (void)state;
  in_child(use_fuse, &(unsigned){0});
  in_child(use_fuse, &(unsigned){1000});
}

static void swap_in_fuse_descriptor(void *local) {
  enter_namespace_with_fuse();
  fuse_counts *counts = fuse_mock_mount("mount", 0);
  meet_mount(loop, local);
  int fd = (int)RUN(open, got_result, local, O_RDONLY, 0);
  assert_ok(dup2((int)RUN(open, got_result, "mount/file", O_RDONLY, 0), fd));
  assert_int_equal(RUN(read, got_result, fd, buffer, sizeof buffer, -1), strlen(FUSE_MOCK_TEXT));
  assert_ok(RUN(fstat, got_stat, fd));
  assert_ok(RUN(close, got_result, fd));
  assert_int_equal(counts->from_mounter, 0);
}

static void a_local_descriptor_may_become_a_fuse_one_unseen(void **state) {
  (void)state;
  in_child(swap_in_fuse_descriptor, (void *)temp_file("local", "abc"));
}

static void replace_tmpfs_with_fuse(void *unused) {
  (void)unused;
  enter_namespace_with_fuse();
  assert_ok(mount("test", "mount", "tmpfs", 0, NULL));
  write_file("mount/file");
  use_file("mount/file");
  assert_ok(umount2("mount", MNT_DETACH));
  fuse_counts *counts = fuse_mock_mount("mount", 1000);
  use_file("mount/file");
  use_file("mount/file");
  assert_int_equal(counts->from_mounter, 0);
}

static void a_new_mount_is_not_taken_for_the_old_one(void **state) {
  need_inline(*state);
  in_child(replace_tmpfs_with_fuse, NULL);
}

static void use_tmpfs(void *unused) {
  (void)unused;
  enter_namespace();
  write_file("mount/file");
  use_file("mount/file");
  uint64_t pooled = use_file("mount/file");
  struct sysinfo system;
  assert_ok(sysinfo(&system));
  assert_in_range(pooled, 0, system.totalswap ? 2 : 0);
}

static void tmpfs_needs_no_pool(void **state) {
  need_inline(*state);
  in_child(use_tmpfs, NULL);
}

static void use_overlay_on_fuse(void *unused) {
  (void)unused;
  enter_namespace_with_fuse();
  fuse_counts *counts = fuse_mock_mount("lower", 1000);
  if (mount("test", "mount", "overlay", 0, "lowerdir=lower,upperdir=upper,workdir=work"))
    _exit(CANNOT_MOUNT);
  counts->from_mounter = 0;
  use_file("mount/file");
  use_file("mount/file");
  assert_ok(finish_inline(loop, rondo_file_stat(loop, "mount/file", 0, got_stat, NULL)));
  assert_int_equal(counts->from_mounter, 0);
}

static void an_overlay_may_hide_a_fuse_server(void **state) {
  need_inline(*state);
  in_child(use_overlay_on_fuse, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(the_loop_never_waits_for_a_fuse_server),
      loop_test(a_local_descriptor_may_become_a_fuse_one_unseen),
      loop_test(a_new_mount_is_not_taken_for_the_old_one),
      loop_test(tmpfs_needs_no_pool),
      loop_test(an_overlay_may_hide_a_fuse_server),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
