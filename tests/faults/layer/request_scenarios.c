#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../blocks.h"
#include "layer_scenarios.h"

static uv_fs_t file;
static bool arrived;

static void on_file(uv_fs_t *request) {
  pay(request->data);
  arrived = true;
}

static int64_t await(int64_t status) {
  for (arrived = false; status >= 0 && !arrived;) uv_run(&loop, UV_RUN_ONCE);
  return status < 0 ? status : file.result;
}

/* Cleans up after the last operation, runs this one, and gives its result. */
#define AWAIT(function, ...)                          \
  (uv_fs_req_cleanup(&file), file.data = debt_open(), \
   await(debt_settle_start(file.data, uv_fs_##function(&loop, &file, __VA_ARGS__, on_file))))

static bool write_and_read(int fd) {
  enum { PIECES = 6, PIECE = 200, SIZE = PIECES * PIECE };
  uv_buf_t pieces[PIECES];
  for (size_t i = 0; i < PIECES; i++) pieces[i] = uv_buf_init((char *)payload() + i * PIECE, PIECE);
  if (!ok(AWAIT(write, fd, pieces, PIECES, 0)) || !ok(file.result == SIZE ? 0 : UV_ENOSPC))
    return false;
  char data[SIZE];
  int64_t got = AWAIT(read, fd, (&(uv_buf_t){data, SIZE}), 1, 0);
  if (got > 0) check_payload(&(size_t){0}, data, (size_t)got);
  return got == UV_EINTR || ok(got);
}

static bool list_directory(void) {
  uv_dirent_t entry;
  if (!ok(AWAIT(scandir, ".", 0))) return false;
  CHECK(uv_fs_scandir_next(&file, &entry) == 0 && !strcmp(entry.name, "file"));
  if (!ok(AWAIT(opendir, "."))) return false;
  uv_dir_t *dir = file.ptr;
  dir->dirents = &entry;
  dir->nentries = 1;
  if (ok(AWAIT(readdir, dir))) CHECK(!strcmp(entry.name, "file"));
  uv_fs_req_cleanup(&file);
  CHECK(uv_fs_closedir(NULL, &file, dir, NULL) == 0);
  return ok(0);
}

void start_files(void) {
  if (ok(AWAIT(open, "file", O_RDWR | O_CREAT, 0600)) && write_and_read(own_fd((int)file.result)) &&
      list_directory() && ok(AWAIT(stat, "file")) && ok(AWAIT(statfs, "file")) &&
      ok(AWAIT(symlink, "file", "link", 0)) && ok(AWAIT(readlink, "link")) &&
      ok(AWAIT(realpath, "link")) && ok(AWAIT(mkdtemp, "dirXXXXXX")))
    reach_goal();
  uv_fs_req_cleanup(&file);
}

static int left;

static void count_down(int status) {
  if (ok(status) && --left == 0) reach_goal();
}

static void work(uv_work_t *request) { (void)request; }

static void on_work(uv_work_t *request, int status) {
  pay(request->data);
  count_down(status);
}

static void on_random(uv_random_t *request, int status, void *data, size_t size) {
  (void)data, (void)size;
  pay(request->data);
  count_down(status);
}

static void on_addresses(uv_getaddrinfo_t *request, int status, struct addrinfo *answers) {
  CHECK(!status == (answers != NULL));
  blocks_forget(answers);
  uv_freeaddrinfo(answers);
  pay(request->data);
  count_down(status);
}

static void on_names(uv_getnameinfo_t *request, int status, const char *host, const char *port) {
  CHECK(status || (!strcmp(host, "127.0.0.1") && !strcmp(port, "80")));
  pay(request->data);
  count_down(status);
}

void start_jobs(void) {
  static uv_work_t working;
  static uv_random_t random;
  static uv_getaddrinfo_t addresses;
  static uv_getnameinfo_t names;
  static char noise[256];
  struct sockaddr_in address;
  uv_ip4_addr("127.0.0.1", 80, &address);
  left = 4;
  if (REQUEST(&working, uv_queue_work(&loop, &working, work, on_work)) &&
      REQUEST(&random, uv_random(&loop, &random, noise, sizeof noise, 0, on_random)) &&
      REQUEST(&addresses, uv_getaddrinfo(&loop, &addresses, on_addresses, "127.0.0.1", "80", NULL)))
    REQUEST(&names, uv_getnameinfo(&loop, &names, on_names, (struct sockaddr *)&address,
                                   NI_NUMERICHOST | NI_NUMERICSERV));
}

static void heard(void *handle, int status) {
  uv_close(handle, NULL);
  count_down(status);
}

static void on_timer(uv_timer_t *timer) { heard(timer, 0); }
static void on_idle(uv_idle_t *idle) { heard(idle, 0); }
static void on_async(uv_async_t *async) { heard(async, 0); }
static void on_signal(uv_signal_t *handle, int signal) { heard(handle, signal); }

static void on_poll(uv_poll_t *poll, int status, int events) {
  CHECK(status || events == UV_WRITABLE);
  heard(poll, status);
}

static void on_event(uv_fs_event_t *watch, const char *name, int events, int status) {
  CHECK(!strcmp(name, "file") && events);
  heard(watch, status);
}

static void on_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before,
                      const uv_stat_t *now) {
  (void)before, (void)now;
  CHECK(status < 0);
  heard(poll, status == UV_ENOENT ? 0 : status);
}

void start_handles(void) {
  static union uv_any_handle timer, idle, async, signal, poll, watch, file_poll;
  uv_file ends[2];
  left = 7;
  if (!ok(uv_pipe(ends, 0, 0))) return;
  own_fd(ends[0]);
  if (ok(uv_poll_init(&loop, &poll.poll, own_fd(ends[1]))) &&
      ok(uv_poll_start(&poll.poll, UV_WRITABLE, on_poll)) &&
      ok(uv_timer_init(&loop, &timer.timer)) && ok(uv_timer_start(&timer.timer, on_timer, 1, 0)) &&
      ok(uv_idle_init(&loop, &idle.idle)) && ok(uv_idle_start(&idle.idle, on_idle)) &&
      ok(uv_async_init(&loop, &async.async, on_async)) && ok(uv_async_send(&async.async)) &&
      ok(uv_signal_init(&loop, &signal.signal)) &&
      ok(uv_signal_start(&signal.signal, on_signal, SIGUSR1)) && ok(raise(SIGUSR1)) &&
      ok(uv_fs_poll_init(&loop, &file_poll.fs_poll)) &&
      ok(uv_fs_poll_start(&file_poll.fs_poll, on_change, "missing", 1)) &&
      ok(uv_fs_event_init(&loop, &watch.fs_event)) &&
      ok(uv_fs_event_start(&watch.fs_event, on_event, ".", 0)))
    own_fd(creat("file", 0600));
}
