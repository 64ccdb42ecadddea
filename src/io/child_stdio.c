#include "io/child_stdio.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/launch.h"
#include "io/stream_adopt.h"

enum { OUTPUT_FLAGS = RONDO_STREAM_READABLE | RONDO_STREAM_PROMPT_END };

typedef struct new_stream {
  rondo_handle *ours;
  int theirs;
} new_stream;

/* Output goes through pipes, which a child can open again as /dev/stdout. The rest are sockets, so
 * that writing to a child that has ended is an error and no SIGPIPE. */
static int open_stream(rondo_loop *loop, new_stream *stream, int target, rondo_stdio_mode mode) {
  unsigned flags = RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE;
  if (mode == RONDO_STDIO_CHANNEL)
    flags |= RONDO_STREAM_PASS_FDS;
  else if (target <= STDERR_FILENO)
    flags = target == STDIN_FILENO ? RONDO_STREAM_WRITABLE : OUTPUT_FLAGS;

  int ends[2];
  if (flags == OUTPUT_FLAGS ? pipe2(ends, O_CLOEXEC)
                            : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return -errno;
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  int error = stream_adopt(loop, &stream->ours, RONDO_KIND_PIPE, ends[0], flags);
  if (error) {
    close(ends[0]);
    close(ends[1]);
  }
  stream->theirs = ends[1];
  return error;
}

static bool makes_stream(const rondo_stdio *stdio) {
  return stdio->mode == RONDO_STDIO_STREAM || stdio->mode == RONDO_STDIO_CHANNEL;
}

/* Comes before any stream is opened, which could take the number of a descriptor that is closed. */
static int choose_source(const rondo_stdio *stdio, int target, int *source) {
  *source = LAUNCH_KEEP;
  switch (stdio->mode) {
    case RONDO_STDIO_INHERIT:
      if (fcntl(target, F_GETFD) >= 0) *source = target;
      return 0;
    case RONDO_STDIO_IGNORE:
      if (target <= STDERR_FILENO) *source = LAUNCH_DEV_NULL;
      return 0;
    case RONDO_STDIO_FD:
      *source = stdio->fd;
      return fcntl(stdio->fd, F_GETFD) < 0 ? -EBADF : 0;
    default:
      return makes_stream(stdio) && stdio->stream ? 0 : -EINVAL;
  }
}

static pid_t prepare_and_launch(rondo_loop *loop, const rondo_spawn_options *options, int *sources,
                                new_stream *streams) {
  int count = (int)options->stdio_count;
  for (int target = 0; target < count; target++) {
    int error = choose_source(&options->stdio[target], target, &sources[target]);
    if (error) return error;
  }
  for (int target = 0; target < count; target++) {
    if (!makes_stream(&options->stdio[target])) continue;
    int error = open_stream(loop, &streams[target], target, options->stdio[target].mode);
    if (error) return error;
    sources[target] = streams[target].theirs;
  }
  return launch(options, sources, count);
}

pid_t launch_with_stdio(rondo_loop *loop, const rondo_spawn_options *options) {
  size_t count = options->stdio_count;
  if (!count) return launch(options, NULL, 0);
  if (!options->stdio || count > INT_MAX) return -EINVAL;
  new_stream *streams = calloc(count, sizeof *streams + sizeof(int));
  if (!streams) return -ENOMEM;

  pid_t pid = prepare_and_launch(loop, options, (int *)(streams + count), streams);
  for (size_t target = 0; target < count; target++) {
    if (!streams[target].ours) continue;
    close(streams[target].theirs);
    if (pid > 0)
      *options->stdio[target].stream = streams[target].ours;
    else
      stream_abandon(streams[target].ours);
  }
  free(streams);
  return pid;
}
