/* The process's signal handler. It counts each signal, and writes its number to the pipe of every
 * mailbox that wants it. The counts are the truth; the pipes give the order and the wake-up. */
#ifndef IO_SIGNAL_HANDLER_H
#define IO_SIGNAL_HANDLER_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct signal_mailbox {
  _Atomic(struct signal_mailbox *) next;
  int fd;                   /* a non-blocking pipe's write end; fixed while the mailbox is added */
  atomic_bool missed;       /* a signal was counted that is not in the pipe */
  atomic_uint wanted[NSIG]; /* not 0 for the signals to write */
} signal_mailbox;

void signal_mailbox_add(signal_mailbox *mailbox);

/* When this returns, no handler on any thread is using the mailbox or its descriptor. */
void signal_mailbox_remove(signal_mailbox *mailbox);

/* Counts one more user of the handler, and installs it. -EINVAL if the signal cannot be caught. */
int signal_claim(int signal, bool once);

/* After the last user, the earlier disposition returns, or the default one if `to_default`. */
void signal_release(int signal, bool once, bool to_default);

typedef struct signal_tap {
  void (*caught)(int signal);   /* called in the handler, so it must be async-signal-safe */
  void (*released)(int signal); /* the signal's last user has gone; may be NULL */
  struct signal_tap *next;
} signal_tap;

/* A tap stays for the life of the process. */
void signal_tap_add(signal_tap *tap);

/* How many times the signal was caught: until now, and until the fork that made this process. */
unsigned signal_count(int signal);
unsigned signal_count_at_fork(int signal);

#endif
