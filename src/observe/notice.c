#include "observe/notice.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { WRITE_TIMEOUT_MS = 1000 };

bool notice_begin(notice *notice, const char *part) {
  notice->text = open_memstream(&notice->bytes, &notice->size);
  if (!notice->text) return false;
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
  int error =
      fclose(notice->text) ? -ENOMEM : write_without_signal(fd, notice->bytes, notice->size);
  free(notice->bytes);
  return error;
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
