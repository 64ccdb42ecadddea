/* uv_process_t. */
#include <dlfcn.h>
#include <rondo/private/layer.h>
#include <rondo/private/tools.h>
#include <signal.h>
#include <unistd.h>

#include "descriptor.h"
#include "host.h"
#include "queue.h"
#include "stream.h"

enum {
  STANDARD_STREAMS = 3,
  SOCKET_BUFFER_SIZE = 64 * 1024,
  STDIO_KINDS = UV_CREATE_PIPE | UV_INHERIT_FD | UV_INHERIT_STREAM,
};

static void on_exit_of(void *context, rondo_handle *child, int code, int signal) {
  (void)child;
  uv_process_t *process = context;
  NAME_CALLBACK(process, process->exit_cb);
  if (process->exit_cb) process->exit_cb(process, code, signal);
}

static int connect_sockets(int *ours, int *theirs) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return -errno;
  const int size = SOCKET_BUFFER_SIZE;
  for (int i = 0; i < 2; i++) {
    setsockopt(ends[i], SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    setsockopt(ends[i], SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
  }
  *ours = ends[0];
  *theirs = ends[1];
  return 0;
}

/* For a new pipe, `*ours` becomes the parent's end. */
static int translate_stdio(const uv_stdio_container_t *container, rondo_stdio *stdio, int *ours) {
  unsigned kind = container->flags & STDIO_KINDS;
  if (kind == UV_IGNORE) return 0;
  stdio->mode = RONDO_STDIO_FD;
  if (kind == UV_CREATE_PIPE && container->data.stream->type == UV_NAMED_PIPE)
    return connect_sockets(ours, &stdio->fd);
  if (kind == UV_INHERIT_FD) stdio->fd = container->data.fd;
  if (kind == UV_INHERIT_STREAM) {
    rondo_stream_share(inner(container->data.stream));
    stdio->fd = container->data.stream->io_watcher.fd;
  }
  if (stdio->fd < -1) stdio->mode = RONDO_STDIO_IGNORE;
  return stdio->fd == -1 ? UV_EINVAL : 0;
}

/* The container's flags speak from the child's side. */
static int open_parents_end(const uv_stdio_container_t *container, int fd) {
  unsigned flags = (container->flags & UV_WRITABLE_PIPE ? RONDO_STREAM_READABLE : 0) |
                   (container->flags & UV_READABLE_PIPE ? RONDO_STREAM_WRITABLE : 0);
  layer_set_nonblocking(fd, true);
  return layer_stream_open(container->data.stream, fd, flags);
}

/* uvloop prepares its children in a pthread_atfork handler, which only a real fork runs. */
static bool needs_fork(void) { return dlsym(RTLD_DEFAULT, "PyOS_AfterFork_Child") != NULL; }

static int start(uv_process_t *process, const uv_process_options_t *options,
                 const rondo_stdio *stdio, size_t count) {
  const rondo_spawn_options translated = {
      .size = sizeof translated,
      .file = options->file,
      .argv = (const char *const *)options->args,
      .env = (const char *const *)options->env,
      .cwd = options->cwd,
      .stdio = stdio,
      .stdio_count = count,
      .flags = (options->flags & UV_PROCESS_DETACHED ? RONDO_SPAWN_DETACHED : 0) |
               (options->flags & UV_PROCESS_SETUID ? RONDO_SPAWN_SET_UID : 0) |
               (options->flags & UV_PROCESS_SETGID ? RONDO_SPAWN_SET_GID : 0) |
               (needs_fork() ? RONDO_SPAWN_FORK : 0),
      .uid = options->uid,
      .gid = options->gid,
  };
  rondo_batch_flush();
  int error = rondo_process_start(inner(process), &translated);
  if (!error) process->pid = rondo_process_pid(inner(process));
  return error;
}

/* After a failure that is not the program's, libuv lets the caller either close the handle or
 * forget it. */
static int unlist(uv_process_t *process, int error) {
  queue_remove(queue_of(&process->handle_queue));
  queue_init(queue_of(&process->handle_queue));
  return error;
}

/* The pipes open even if the program could not be executed: Node reads them to their end. */
static int spawn_with(uv_process_t *process, const uv_process_options_t *options,
                      rondo_stdio *stdio, int *our_ends, size_t count) {
  for (size_t i = 0; i < count; i++) {
    stdio[i] = (rondo_stdio){.mode = RONDO_STDIO_IGNORE, .fd = -1};
    our_ends[i] = -1;
  }
  int error = 0;
  for (int i = 0; i < options->stdio_count && !error; i++)
    error = translate_stdio(&options->stdio[i], &stdio[i], &our_ends[i]);
  int start_error = error ? 0 : start(process, options, stdio, count);

  for (int i = 0; i < options->stdio_count; i++) {
    if (our_ends[i] < 0) continue;
    close(stdio[i].fd);
    if (!error) error = open_parents_end(&options->stdio[i], our_ends[i]);
    if (error) close(our_ends[i]);
  }
  return error ? unlist(process, error) : start_error;
}

int uv_spawn(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options) {
  rondo_handle *counterpart = NULL;
  int error = rondo_process_create(inner_loop(loop), &counterpart, on_exit_of, handle);
  layer_handle_init(loop, handle, UV_PROCESS, counterpart);
  handle->exit_cb = options->exit_cb;
  handle->pid = 0;
  if (error) return unlist(handle, error);

  size_t count = options->stdio_count > STANDARD_STREAMS ? options->stdio_count : STANDARD_STREAMS;
  rondo_stdio *stdio = host_malloc(count * (sizeof *stdio + sizeof(int)));
  if (!stdio) return unlist(handle, UV_ENOMEM);
  error = spawn_with(handle, options, stdio, (int *)(stdio + count), count);
  host_free(stdio);
  return error;
}

/* The signal may end this very process. */
int uv_kill(int pid, int signum) {
  if (signum) rondo_process_ending();
  return rondo_schedule_kill(pid, signum);
}

/* Without a child, the pid of 0 would name the caller's whole process group. */
int uv_process_kill(uv_process_t *process, int signum) {
  if (!process->pid || !inner(process)) return UV_ESRCH;
  return uv_kill(process->pid, signum);
}
