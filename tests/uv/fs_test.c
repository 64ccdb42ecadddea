/* What is particular to uv_fs_t: its public fields, and who owns what. */
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "support/temp_dir.h"
#include "support/uv_fixture.h"

/* Every test runs in both forms: this is `note_done`, or NULL for the synchronous one. */
static uv_fs_cb callback;
static uv_loop_t *loop;
static uv_fs_t request;

static void note_done(uv_fs_t *done) {
  assert_ptr_equal(done, &request);
  log_event("done");
}

static ssize_t finish(int status) {
  if (callback) {
    assert_int_equal(status, 0);
    assert_log("");
    assert_ok(uv_run(loop, UV_RUN_DEFAULT));
    assert_log("done");
  } else {
    assert_int_equal(status, request.result);
  }
  assert_int_equal(request.type, UV_FS);
  assert_ptr_equal(request.loop, loop);
  assert_ptr_equal(request.data, &request);
  return request.result;
}

/* The request is filled with rubbish first, since libuv asks for no initialisation. */
static void renew(void) {
  uv_fs_req_cleanup(&request);
  memset(&request, 0xdb, sizeof request);
  request.data = &request;
}

#define RUN(name, ...) (renew(), finish(uv_fs_##name(loop, &request, __VA_ARGS__, callback)))

static void bytes_go_through_many_buffers(void **state) {
  (void)state;
  int fd = (int)RUN(open, temp_path("bytes"), O_RDWR | O_CREAT | O_TRUNC, 0600);
  assert_int_equal(request.fs_type, UV_FS_OPEN);
  assert_string_equal(request.path, temp_path("bytes"));
  uv_buf_t words[] = {{"a", 1}, {"", 0}, {"bc", 2}, {"def", 3}, {"g", 1}};
  assert_int_equal(RUN(write, fd, words, 5, -1), 7);
  assert_int_equal(words[2].len, 2);
  assert_ok(RUN(fsync, fd));
  assert_ok(RUN(fdatasync, fd));
  assert_ok(RUN(ftruncate, fd, 6));
  assert_int_equal(RUN(sendfile, fd, fd, 0, 2), 2);
  char text[16] = "";
  assert_int_equal(RUN(read, fd, ((uv_buf_t[]){{text, 2}, {text + 2, 10}}), 2, 1), 8);
  assert_memory_equal(text, "bcdef\0ab", 8);
  assert_ok(RUN(close, fd));
  assert_int_equal(RUN(fstat, fd), UV_EBADF);
  assert_int_equal(uv_fs_get_system_error(&request), EBADF);
  assert_null(request.ptr);
}

static void a_stat_has_every_field(void **state) {
  (void)state;
  const char *path = temp_file("stat", "abc");
  assert_ok(RUN(chmod, path, 0640));
  assert_ok(RUN(chown, path, getuid(), getgid()));
  assert_ok(RUN(utime, path, -1.25, 2.5));
  struct stat plain;
  assert_ok(stat(path, &plain));
  for (int i = 0; i < 2; i++) {
    assert_ok(RUN(stat, path));
    assert_ptr_equal(request.ptr, &request.statbuf);
    uv_stat_t expected = {plain.st_dev,
                          S_IFREG | 0640,
                          1,
                          getuid(),
                          getgid(),
                          0,
                          plain.st_ino,
                          3,
                          plain.st_blksize,
                          plain.st_blocks,
                          0,
                          0,
                          {-2, 750000000},
                          {2, 500000000},
                          {plain.st_ctim.tv_sec, plain.st_ctim.tv_nsec},
                          request.statbuf.st_birthtim};
    assert_memory_equal(request.ptr, &expected, sizeof expected);
  }
}

static void a_time_may_be_now_or_left_alone(void **state) {
  (void)state;
  skip_without_rondo();
  const char *path = temp_file("times", "");
  assert_ok(RUN(utime, path, 1, 2));
  assert_ok(RUN(lutime, path, NAN, INFINITY));
  assert_ok(RUN(stat, path));
  assert_int_equal(request.statbuf.st_atim.tv_sec, 1);
  assert_int_equal(request.statbuf.st_mtim.tv_sec, request.statbuf.st_ctim.tv_sec);
}

static void statfs_has_the_fragment_size(void **state) {
  (void)state;
  struct statfs plain;
  assert_ok(statfs(temp_dir(), &plain));
  assert_ok(RUN(statfs, temp_dir()));
  const uv_statfs_t *found = request.ptr;
  assert_int_equal(found->f_type, plain.f_type);
  assert_int_equal(found->f_blocks, plain.f_blocks);
  if (on_rondo()) assert_int_equal(((const uint64_t *)found)[7], plain.f_frsize);
}

static void paths_come_back_in_ptr_or_in_path(void **state) {
  (void)state;
  const char *link = temp_path("link"), *pattern = temp_path("made-XXXXXX");
  assert_ok(RUN(symlink, "/", link, 0));
  assert_ok(RUN(readlink, link));
  assert_string_equal(request.ptr, "/");
  assert_ok(RUN(realpath, link));
  assert_string_equal(request.ptr, "/");
  assert_ok(RUN(lstat, link));
  assert_true(S_ISLNK(request.statbuf.st_mode));
  assert_ok(RUN(unlink, link));
  assert_int_equal(RUN(readlink, link), UV_ENOENT);
  assert_null(request.ptr);
  assert_ok(RUN(mkdtemp, pattern));
  assert_ok(rmdir(request.path));
  assert_ok(close((int)RUN(mkstemp, pattern)));
  assert_ok(unlink(request.path));
  assert_int_equal(RUN(mkstemp, temp_path("missing/XXXXXX")), UV_ENOENT);
  assert_string_equal(request.path, "");
}

static void copyfile_takes_its_flags(void **state) {
  (void)state;
  const char *from = temp_file("from", "abc"), *to = temp_file("to", "");
  assert_int_equal(RUN(copyfile, from, to, UV_FS_COPYFILE_EXCL), UV_EEXIST);
  assert_ok(RUN(copyfile, from, to, UV_FS_COPYFILE_FICLONE));
  assert_ok(RUN(rename, to, from));
  assert_ok(RUN(link, from, to));
  assert_ok(RUN(stat, to));
  assert_int_equal(request.statbuf.st_size, 3);
  assert_ok(unlink(to));
}

static void a_copy_gets_the_owner_and_the_times_from_libuv_1_49(void **state) {
  (void)state;
  const char *from = temp_file("old", ""), *to = temp_path("new");
  bool given_away = chown(from, 4321, 4321) == 0, copies = uv_version() >= 0x013100;
  assert_ok(RUN(utime, from, 1000, 1000));
  assert_ok(RUN(copyfile, from, to, 0));
  assert_ok(RUN(stat, to));
  assert_int_equal(request.statbuf.st_mtim.tv_sec == 1000, copies);
  assert_int_equal(request.statbuf.st_uid, given_away && copies ? 4321 : geteuid());
}

static const char *listed_dir(void) {
  mkdir(temp_path("listed"), 0700);
  mkdir(temp_path("listed/a"), 0700);
  temp_file("listed/b", "");
  return temp_path("listed");
}

static void scandir_may_be_left_at_any_point(void **state) {
  (void)state;
  uv_dirent_t entry;
  assert_int_equal(RUN(scandir, listed_dir(), 0), 2);
  assert_ok(uv_fs_scandir_next(&request, &entry));
  assert_string_equal(entry.name, "a");
  assert_int_equal(entry.type, UV_DIRENT_DIR);
  assert_int_equal(RUN(scandir, listed_dir(), 0), 2);
  for (int i = 0; i < 2; i++) assert_ok(uv_fs_scandir_next(&request, &entry));
  assert_int_equal(entry.type, UV_DIRENT_FILE);
  for (int i = 0; i < 2; i++) assert_int_equal(uv_fs_scandir_next(&request, &entry), UV_EOF);
  assert_int_equal(RUN(scandir, temp_path("listed/a"), 0), 0);
  assert_null(request.ptr);
  assert_int_equal(RUN(scandir, temp_path("listed/b"), 0), UV_ENOTDIR);
  assert_int_equal(uv_fs_scandir_next(&request, &entry), UV_ENOTDIR);
}

static void readdir_fills_the_callers_entries(void **state) {
  (void)state;
  assert_ok(RUN(opendir, listed_dir()));
  uv_dir_t *dir = request.ptr;
  uv_dirent_t entry;
  dir->dirents = &entry;
  dir->nentries = 1;
  for (int i = 0; i < 2; i++) {
    assert_int_equal(RUN(readdir, dir), 1);
    assert_ptr_equal(request.ptr, dir);
    assert_string_equal(entry.name, entry.type == UV_DIRENT_DIR ? "a" : "b");
  }
  assert_int_equal(RUN(readdir, dir), 0);
  assert_null(entry.name);
  assert_ok(RUN(closedir, dir));
}

/* Node sets `result`, clears `path` and cleans up when a call fails at once. */
static void a_refused_request_can_be_cleaned_up(void **state) {
  (void)state;
  assert_int_equal(uv_fs_stat(loop, NULL, "a", callback), UV_EINVAL);
  renew();
  assert_int_equal(uv_fs_read(loop, &request, 0, NULL, 0, -1, callback), UV_EINVAL);
  renew();
  assert_int_equal(uv_fs_readdir(loop, &request, NULL, callback), UV_EINVAL);
  renew();
  assert_int_equal(uv_fs_copyfile(loop, &request, "a", "b", -1, callback), UV_EINVAL);
  request.result = UV_EINVAL;
  request.path = NULL;
  uv_fs_req_cleanup(&request);
  uv_fs_req_cleanup(NULL);
}

static int clean_up(void **state) {
  (void)state;
  uv_fs_req_cleanup(&request);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bytes_go_through_many_buffers),
      cmocka_unit_test(a_stat_has_every_field),
      cmocka_unit_test(a_time_may_be_now_or_left_alone),
      cmocka_unit_test(statfs_has_the_fragment_size),
      cmocka_unit_test(paths_come_back_in_ptr_or_in_path),
      cmocka_unit_test(copyfile_takes_its_flags),
      cmocka_unit_test(a_copy_gets_the_owner_and_the_times_from_libuv_1_49),
      cmocka_unit_test(scandir_may_be_left_at_any_point),
      cmocka_unit_test(readdir_fills_the_callers_entries),
      cmocka_unit_test(a_refused_request_can_be_cleaned_up),
  };
  int failed = cmocka_run_group_tests_name("without a loop", tests, NULL, clean_up);
  loop = uv_default_loop();
  callback = note_done;
  failed += cmocka_run_group_tests_name("on a loop", tests, NULL, clean_up);
  return failed || uv_loop_close(loop);
}
