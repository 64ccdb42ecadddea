/* uv_tty_t. */
#include <fcntl.h>
#include <rondo/private/layer.h>
#include <unistd.h>

#include "descriptor.h"
#include "stream.h"

/* UV_TTY_MODE_RAW_VT of libuv 1.51, which differs from UV_TTY_MODE_RAW only on Windows. */
enum { TTY_MODE_RAW_VT = 3 };

/* A bit of the private `flags`, and the only way to learn that a terminal's writes will block. */
enum { LIBUV_BLOCKING_WRITES = 0x100000 };

/* Opens the terminal again and moves `fd` to that description too, so that the program's own use of
 * `fd` agrees with the stream's. Gives the stream's descriptor, or -1. */
static int make_private(int fd) {
  int reopened = rondo_terminal_reopen(fd);
  if (reopened < 0) return -1;
  if (dup3(reopened, fd, O_CLOEXEC) == fd) return reopened;
  close(reopened);
  return -1;
}

int uv_tty_init(uv_loop_t *loop, uv_tty_t *tty, uv_file fd, int readable) {
  (void)readable;
  uv_handle_type type = layer_descriptor_type(fd);
  if (type == UV_FILE || type == UV_UNKNOWN_HANDLE) return UV_EINVAL;
  int flags = layer_descriptor_access(fd);
  if (flags < 0) return flags;
  int error = layer_stream_init(loop, (uv_stream_t *)tty, UV_TTY);
  if (error) return error;
  tty->mode = UV_TTY_MODE_NORMAL;

  int reopened = type == UV_TTY ? make_private(fd) : -1;
  if (reopened >= 0)
    fd = reopened;
  else if (type == UV_TTY && (flags & RONDO_STREAM_WRITABLE))
    flags |= RONDO_STREAM_BLOCKING;
  else
    layer_set_nonblocking(fd, true);
  tty->flags = flags & RONDO_STREAM_BLOCKING ? LIBUV_BLOCKING_WRITES : 0;
  return layer_stream_open((uv_stream_t *)tty, fd, (unsigned)flags);
}

int uv_tty_set_mode(uv_tty_t *tty, uv_tty_mode_t mode) {
  static const rondo_terminal_mode modes[] = {
      [UV_TTY_MODE_NORMAL] = RONDO_TERMINAL_NORMAL,
      [UV_TTY_MODE_RAW] = RONDO_TERMINAL_RAW,
      [UV_TTY_MODE_IO] = RONDO_TERMINAL_BINARY,
  };
  if ((int)mode == TTY_MODE_RAW_VT) mode = UV_TTY_MODE_RAW;
  if ((unsigned)mode > UV_TTY_MODE_IO) return UV_EINVAL;
  if (tty->mode == (int)mode) return 0;
  int error = rondo_terminal_set_mode(inner(tty), modes[mode]);
  if (!error) tty->mode = (int)mode;
  return error;
}

/* Node calls this when it ends, also from its handler for SIGINT and SIGTERM. */
int uv_tty_reset_mode(void) {
  rondo_process_ending();
  return rondo_terminal_restore_all();
}

int uv_tty_get_winsize(uv_tty_t *tty, int *width, int *height) {
  return rondo_terminal_size(inner(tty), width, height);
}
