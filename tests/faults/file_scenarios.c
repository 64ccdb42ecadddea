/* Each scenario here waits for one operation after another. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "library_scenarios.h"

static struct {
  bool arrived;
  int64_t result;
  char text[512];
  DIR *dir;
} last;

static void on_result(void *debt, int64_t result) {
  pay(debt);
  last.arrived = true;
  last.result = result;
}

static void on_stat(void *debt, int status, const rondo_stat *stat) {
  on_result(debt, status ? status : (int64_t)stat->size);
}

static void on_statfs(void *debt, int status, const struct statfs *stat) {
  CHECK(status || stat->f_bsize);
  on_result(debt, status);
}

static void on_path(void *debt, int result, const char *path) {
  if (result >= 0) snprintf(last.text, sizeof last.text, "%s", path);
  on_result(debt, result);
}

static void on_contents(void *debt, int64_t size, char *data) {
  if (size >= 0) check_payload(&(size_t){0}, data, (size_t)size);
  free_handed_over(data);
  on_result(debt, size);
}

static void on_dir(void *debt, int status, DIR *dir) {
  last.dir = dir;
  on_result(debt, status);
}

static void on_entries(void *debt, int count, const rondo_dir_entry *entries) {
  for (int i = 0; i < count; i++) CHECK(!strncmp(entries[i].name, "entry", 5));
  on_result(debt, count);
}

static int64_t await(int64_t id) {
  if (id < 0) return id;
  for (last.arrived = false; !last.arrived;) CHECK(rondo_run_turn(loop, true) >= 0);
  return last.result;
}

/* Gives the operation's result. The last two arguments of each function are alike. */
#define AWAIT(function, ...)                                                        \
  ({                                                                                \
    void *debt = debt_open();                                                       \
    await(debt_settle_start(debt, rondo_file_##function(loop, __VA_ARGS__, debt))); \
  })

/* The same as a step: the scenario ends if it fails. */
#define STEP(...)                        \
  ({                                     \
    if (!ok(0)) return;                  \
    int64_t result = AWAIT(__VA_ARGS__); \
    if (!ok(result)) return;             \
    result;                              \
  })

static void make_file(const char *path, size_t size) {
  int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  CHECK(write(fd, payload(), size) == (ssize_t)size && close(fd) == 0);
}

enum { PART = 1000, PIECES = 20 };

/* A write that an error stops gives the count so far. */
static bool wrote(int64_t result, int64_t size) {
  return ok(result) && ok(result == size ? 0 : -ENOSPC);
}

static void write_parts(int fd) {
  struct iovec pieces[PIECES];
  for (size_t i = 0; i < PIECES; i++)
    pieces[i] = (struct iovec){(char *)payload() + (i + 1) * PART, PART};
  if (wrote(AWAIT(write, fd, payload(), PART, RONDO_FILE_POSITION, on_result), PART) &&
      wrote(AWAIT(writev, fd, pieces, 2, RONDO_FILE_POSITION, on_result), 2 * PART) &&
      wrote(AWAIT(writev, fd, pieces, PIECES, PART, on_result), PIECES * PART))
    wrote(AWAIT(write, fd, payload(), PART, 0, on_result), PART);
}

/* As with read(2), a signal may cut a read short or end it. */
static void read_parts(int fd) {
  char data[2 * PART];
  struct iovec pieces[] = {{data, PART}, {data + PART, PART}};
  for (size_t position = 0, way = 0; way < 4; way++) {
    int64_t offset = way < 2 ? RONDO_FILE_POSITION : (int64_t)position;
    int64_t got = AWAIT(readv, fd, pieces, 1 + way % 2, offset, on_result);
    if (got != -EINTR && !ok(got)) return;
    CHECK(got != 0);
    if (got > 0) check_payload(&position, data, (size_t)got);
  }
}

static void close_file(int fd) {
  void *debt = debt_open();
  if (!ok(debt_settle_start(debt, rondo_file_close(loop, fd, on_result, debt)))) return;
  disown_fd(fd);
  ok(await(0));
}

static void send_to_socket(int fd) {
  int ends[2];
  char data[PART];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
  own_fd(ends[0]);
  CHECK(STEP(send, fd, 0, PART, own_fd(ends[1]), on_result) == PART);
  CHECK(read(ends[0], data, PART) == PART);
  check_payload(&(size_t){0}, data, PART);
}

static void copy_file(int64_t size) {
  int64_t status = AWAIT(copy, "file", "copy", RONDO_FILE_CLONE, on_result);
  struct stat left = {0};
  CHECK(status == 0 || stat("copy", &left) < 0 || left.st_size == 0);
  if (ok(status)) CHECK(STEP(read_all, "copy", on_contents) == size);
}

void start_file_contents(void) {
  enum { SIZE = PIECES * PART };
  int fd = own_fd((int)STEP(open, "file", O_RDWR | O_CREAT, 0600, on_result));
  write_parts(fd);
  STEP(truncate, fd, SIZE, on_result);
  CHECK(STEP(fstat, fd, on_stat) == SIZE);
  STEP(fchmod, fd, 0640, on_result);
  STEP(fchown, fd, getuid(), getgid(), on_result);
  STEP(futimes, fd, (struct timespec){1, 0}, (struct timespec){2, 0}, on_result);
  STEP(sync, fd, 0, on_result);
  STEP(sync, fd, RONDO_FILE_DATA_ONLY, on_result);
  CHECK(lseek(fd, 0, SEEK_SET) == 0);
  read_parts(fd);
  if (ok(0)) send_to_socket(fd);
  if (ok(0)) close_file(fd);
  if (ok(0)) copy_file(SIZE);
  fd = own_fd((int)STEP(open, "file", O_RDONLY, 0, on_result));
  read_parts(fd);
  if (ok(0)) close_file(fd);
  reach_goal();
}

void start_file_names(void) {
  char long_name[400] = "";
  while (strlen(long_name) < 300) strcat(long_name, "./");
  strcat(long_name, "file");
  make_file("file", PART);
  for (int times = 0; times < 2; times++) CHECK(STEP(stat, long_name, 0, on_stat) == PART);
  STEP(statfs, ".", on_statfs);
  STEP(access, "file", R_OK, on_result);
  STEP(chmod, "file", 0640, on_result);
  STEP(chown, "file", getuid(), getgid(), 0, on_result);
  STEP(utimes, "file", (struct timespec){1, 0}, (struct timespec){2, 0}, 0, on_result);
  STEP(link, "file", "hard", on_result);
  STEP(symlink, "renamed", "soft", on_result);
  STEP(rename, "hard", "renamed", on_result);
  STEP(readlink, "soft", on_path);
  CHECK(!strcmp(last.text, "renamed"));
  STEP(realpath, "soft", on_path);
  STEP(realpath, last.text, on_path);
  CHECK(!strcmp(basename(last.text), "renamed"));
  own_fd((int)STEP(mkstemp, "fileXXXXXX", on_path));
  STEP(unlink, last.text, on_result);
  STEP(mkdtemp, "dirXXXXXX", on_path);
  STEP(rmdir, last.text, on_result);
  STEP(mkdir, "dir", 0700, on_result);
  reach_goal();
}

/* A read that fails loses no entry: a later one gives them. */
static int64_t count_entries(DIR *dir) {
  int64_t count = 0;
  for (int64_t got; (got = AWAIT(readdir, dir, 4, on_entries)) != 0;) {
    if (got > 0) count += got;
    if (!ok(got)) scenario_lift_fault();
  }
  return count;
}

void start_directories(void) {
  enum { ENTRIES = 6 };
  for (int i = 0; i < ENTRIES; i++) {
    char name[160];
    snprintf(name, sizeof name, "entry%0140d", i);
    make_file(name, 0);
  }
  CHECK(STEP(scandir, ".", on_entries) == ENTRIES);
  STEP(opendir, ".", on_dir);
  DIR *dir = last.dir;
  CHECK(count_entries(dir) == ENTRIES);
  int64_t status = AWAIT(closedir, dir, on_result);
  if (status < 0) closedir(dir);
  ok(status);
  reach_goal();
}

enum { WATCHES = 17 }; /* so that their table grows */

static struct {
  rondo_handle *handles[WATCHES + 1];
  int silent;
} watches;

static void heard(void *handle) {
  rondo_close(*(rondo_handle **)handle, NULL, NULL);
  if (--watches.silent == 0) reach_goal();
}

static void on_event(void *handle, const char *name, unsigned events) {
  CHECK(!strcmp(name, "file") && events);
  heard(handle);
}

/* The first stat fails, which is how the file comes to be made after it. */
static void on_change(void *handle, int status, const rondo_stat *before, const rondo_stat *now) {
  (void)before;
  if (status == -ENOENT) {
    make_file("file", PART);
  } else if (ok(status)) {
    CHECK(now->size == PART);
    heard(handle);
  }
}

void start_file_watches(void) {
  watches.silent = WATCHES + 1;
  rondo_handle **handle = watches.handles;
  for (; handle < watches.handles + WATCHES; handle++)
    if (!ok(rondo_file_watch_create(loop, handle, on_event, handle)) ||
        !ok(rondo_file_watch_start(*handle, ".")))
      return;
  if (ok(rondo_file_poll_create(loop, handle, on_change, handle)))
    ok(rondo_file_poll_start(*handle, "file", RONDO_MILLISECOND / 4));
}
