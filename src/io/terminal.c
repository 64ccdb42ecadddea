/* Terminal streams and their modes.
 *
 * A mode belongs to the device and outlasts the process, so it must be undone. Each stream that
 * changes its mode gets a record in one list for the whole process. The first stream to change a
 * device restores it, when it closes or in rondo_terminal_restore_all.
 *
 * Any thread, or a signal handler, may walk the list while it holds `list_busy`. A record's `mode`
 * and `normal` belong to its stream's thread, and its other fields never change once it is listed.
 */
#include "io/terminal.h"

#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <rondo/terminal.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "io/stream_adopt.h"
#include "loop/handle.h"

/* Kept from a stream's first change of mode until it closes. */
typedef struct changed_terminal {
  list link;
  const rondo_handle *stream;
  int fd;
  unsigned device;
  bool restores; /* this stream was the first to change the device */
  rondo_terminal_mode mode;
  struct termios original; /* the settings before this stream's first change */
  struct termios normal;   /* the settings when it last left RONDO_TERMINAL_NORMAL */
} changed_terminal;

/* A spin lock and not a mutex, since a signal handler may try to take it. */
static atomic_flag list_busy = ATOMIC_FLAG_INIT;
static list changed = {&changed, &changed};

static void lock_list(void) {
  while (atomic_flag_test_and_set(&list_busy)) sched_yield();
}

static void unlock_list(void) { atomic_flag_clear(&list_busy); }

static int apply(int fd, int when, const struct termios *settings) {
  return TEMP_FAILURE_RETRY(tcsetattr(fd, when, settings)) ? -errno : 0;
}

static changed_terminal *find_change(const rondo_handle *stream) {
  changed_terminal *match = NULL;
  lock_list();
  LIST_EACH (node, &changed) {
    changed_terminal *change = CONTAINER_OF(node, changed_terminal, link);
    if (change->stream == stream) match = change;
  }
  unlock_list();
  return match;
}

static changed_terminal *add_change(const rondo_handle *stream, int fd,
                                    const struct termios *original) {
  changed_terminal *change = malloc(sizeof *change);
  if (!change) return NULL;
  *change = (changed_terminal){.stream = stream, .fd = fd, .restores = true, .original = *original};
  ioctl(fd, TIOCGDEV, &change->device);
  lock_list();
  LIST_EACH (node, &changed) {
    changed_terminal *other = CONTAINER_OF(node, changed_terminal, link);
    if (other->restores && other->device == change->device) change->restores = false;
  }
  list_append(&changed, &change->link);
  unlock_list();
  return change;
}

void terminal_closing(rondo_handle *terminal) {
  changed_terminal *change = find_change(terminal);
  if (!change) return;
  if (change->restores) apply(change->fd, TCSANOW, &change->original);
  lock_list();
  list_remove(&change->link);
  unlock_list();
  free(change);
}

int rondo_terminal_restore_all(void) {
  if (atomic_flag_test_and_set(&list_busy)) return -EBUSY;
  int interrupted_errno = errno;
  int first_error = 0;
  LIST_EACH (node, &changed) {
    changed_terminal *change = CONTAINER_OF(node, changed_terminal, link);
    int error = change->restores ? apply(change->fd, TCSANOW, &change->original) : 0;
    if (!first_error) first_error = error;
  }
  unlock_list();
  errno = interrupted_errno;
  return first_error;
}

static struct termios settings_for(rondo_terminal_mode mode, struct termios settings) {
  if (mode == RONDO_TERMINAL_BINARY) cfmakeraw(&settings);
  if (mode != RONDO_TERMINAL_RAW) return settings;
  settings.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG | IEXTEN);
  settings.c_iflag &= ~(tcflag_t)(ICRNL | IXON | BRKINT | ISTRIP | INPCK);
  settings.c_cflag |= CS8;
  settings.c_oflag |= ONLCR;
  settings.c_cc[VTIME] = 0;
  settings.c_cc[VMIN] = 1;
  return settings;
}

/* The descriptor, or the reason why the handle is no open terminal. */
static int terminal_fd(const rondo_handle *terminal) {
  int error = handle_check_any(terminal);
  if (error) return error;
  return terminal->type->kind == RONDO_KIND_TERMINAL ? rondo_handle_fd(terminal) : -EINVAL;
}

int rondo_terminal_set_mode(rondo_handle *terminal, rondo_terminal_mode mode) {
  int fd = (unsigned)mode > RONDO_TERMINAL_BINARY ? -EINVAL : terminal_fd(terminal);
  if (fd < 0) return fd;
  changed_terminal *change = find_change(terminal);
  rondo_terminal_mode present = change ? change->mode : RONDO_TERMINAL_NORMAL;
  if (mode == present) return 0;

  if (present == RONDO_TERMINAL_NORMAL) {
    struct termios normal;
    if (tcgetattr(fd, &normal)) return -errno;
    if (!change) change = add_change(terminal, fd, &normal);
    if (!change) return -ENOMEM;
    change->normal = normal;
  }
  assert(change && change->fd == fd);
  struct termios settings = settings_for(mode, change->normal);
  int error = apply(fd, TCSADRAIN, &settings);
  if (!error) change->mode = mode;
  return error;
}

int rondo_terminal_size(const rondo_handle *terminal, int *columns, int *rows) {
  int fd = columns && rows ? terminal_fd(terminal) : -EINVAL;
  if (fd < 0) return fd;
  struct winsize size;
  if (ioctl(fd, TIOCGWINSZ, &size)) return -errno;
  *columns = size.ws_col;
  *rows = size.ws_row;
  return 0;
}

int rondo_terminal_reopen(int fd) {
  /* Refuse a pseudo-terminal's master side: opening its path would create a new terminal. */
  unsigned number;
  if (!ioctl(fd, TIOCGPTN, &number)) return -ENOTTY;
  char path[PATH_MAX];
  int error = ttyname_r(fd, path, sizeof path);
  if (error) return -error;
  int access = fcntl(fd, F_GETFL) & O_ACCMODE;
  int reopened = (int)TEMP_FAILURE_RETRY(open(path, access | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  return reopened < 0 ? -errno : reopened;
}

int rondo_terminal_open(rondo_loop *loop, rondo_handle **terminal, int fd) {
  int error = terminal ? loop_check(loop) : -EINVAL;
  if (error) return error;
  if (!isatty(fd)) return errno == EBADF ? -EBADF : -ENOTTY;

  unsigned flags = stream_flags_for_access(fcntl(fd, F_GETFL));
  /* O_NONBLOCK on a duplicate would also affect the shell, so open the terminal afresh. If that
   * fails, use a duplicate and let writes block. */
  int own = rondo_terminal_reopen(fd);
  if (own < 0) {
    own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (own < 0) return -errno;
    flags |= RONDO_STREAM_BLOCKING;
  }
  error = stream_adopt(loop, terminal, RONDO_KIND_TERMINAL, own, flags);
  if (error) close(own);
  return error;
}
