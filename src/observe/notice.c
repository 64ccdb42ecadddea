#include "observe/notice.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <rondo/private/guards.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "observe/engine.h"
#include "observe/json.h"

enum { WRITE_TIMEOUT_MS = 1000 };

/* Read once, since a program may change its environment while another thread reports. */
static bool wants_json;

__attribute__((constructor)) static void read_format(void) {
  const char *value = secure_getenv("RONDO_JSON");
  wants_json = value && *value;
}

static void begin_json(FILE *text, const char *guard, const char *part) {
  fprintf(text, "{\"rondo\":\"%s\"", guard);
  json_put_text(text, "time", date_now().text);
  json_put_text(text, "program", program_invocation_short_name);
  fprintf(text, ",\"pid\":%d", getpid());
  json_put_text(text, "thread", part);
}

bool notice_begin(notice *notice, const char *guard, const char *part) {
  notice->text = open_memstream(&notice->bytes, &notice->size);
  notice->is_json = wants_json;
  if (!notice->text) return false;
  if (notice->is_json)
    begin_json(notice->text, guard, part);
  else
    fprintf(notice->text, "rondo: %s (pid %d%s%s)", program_invocation_short_name, getpid(),
            part ? ", " : "", part ? part : "");
  return true;
}

/* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
static int write_all(int fd, const char *bytes, size_t size) {
  if (fd < 0) return -EBADF;
  while (size) {
    int ready = poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, WRITE_TIMEOUT_MS);
    if (!ready) return -EAGAIN;
    ssize_t written = ready < 0 ? -1 : write(fd, bytes, size < PIPE_BUF ? size : PIPE_BUF);
    if (written < 0 && errno != EINTR && errno != EAGAIN) return -errno;
    if (written < 0) continue;
    bytes += written;
    size -= (size_t)written;
  }
  return 0;
}

static int write_without_signal(int fd, const char *bytes, size_t size) {
  sigset_t broken_pipe, earlier;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &earlier);
  int error = write_all(fd, bytes, size);
  if (error == -EPIPE) sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  return error;
}

int notice_send(notice *notice, int fd) {
  if (notice->is_json) fputs("}\n", notice->text);
  int error =
      fclose(notice->text) ? -ENOMEM : write_without_signal(fd, notice->bytes, notice->size);
  free(notice->bytes);
  return error;
}

int rondo_report(rondo_loop *loop, const char *guard, const char *words, const char *fields) {
  notice notice;
  if (!notice_begin(&notice, guard, engine_name(loop))) return -ENOMEM;
  fprintf(notice.text, notice.is_json ? ",%s" : " %s\n", notice.is_json ? fields : words);
  return notice_send(&notice, STDERR_FILENO);
}

/* In whole numbers, since the program's locale may have a comma for the point. */
duration_text duration_in_words(rondo_time duration) {
  duration_text words;
  bool is_long = duration >= RONDO_SECOND;
  uint64_t hundredths = duration / ((is_long ? RONDO_SECOND : RONDO_MILLISECOND) / 100);
  if (is_long || hundredths < 1000)
    snprintf(words.text, sizeof words.text, "%" PRIu64 ".%02u %s", hundredths / 100,
             (unsigned)(hundredths % 100), is_long ? "s" : "ms");
  else
    snprintf(words.text, sizeof words.text, "%" PRIu64 " ms", hundredths / 100);
  return words;
}
