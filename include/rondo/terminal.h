/* Terminals. A terminal is a stream: see <rondo/stream.h>. To hear of a new size, wait for SIGWINCH
 * with <rondo/signal.h>. */
#ifndef RONDO_TERMINAL_H
#define RONDO_TERMINAL_H

#include <rondo/stream.h>

/* Makes a stream on the terminal that `fd` refers to. `fd` stays the caller's and keeps its flags,
 * so the shell and others who share it notice nothing. Where the terminal cannot be opened a second
 * time, writes block. -ENOTTY if `fd` is no terminal. */
RONDO_API int rondo_terminal_open(rondo_loop *loop, rondo_handle **terminal, int fd);

typedef enum rondo_terminal_mode {
  RONDO_TERMINAL_NORMAL, /* as the terminal was found */
  RONDO_TERMINAL_RAW,    /* each key arrives at once, without echo; Ctrl-C is a byte */
  RONDO_TERMINAL_BINARY, /* the same, and output is not translated either */
} rondo_terminal_mode;

/* Waits until the kernel has sent the output that it holds, and changes the mode. Closing the
 * stream puts back the settings that the terminal had before the process first changed them. */
RONDO_API int rondo_terminal_set_mode(rondo_handle *terminal, rondo_terminal_mode mode);

RONDO_API int rondo_terminal_size(const rondo_handle *terminal, int *columns, int *rows);

/* Puts back the settings of every terminal that an open stream has changed, for a process that is
 * about to end. Safe from any thread and from a signal handler, and keeps errno. -EBUSY if it
 * interrupts a change of mode or a close. */
RONDO_API int rondo_terminal_restore_all(void);

#endif
