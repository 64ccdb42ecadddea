/* The handler runs once, on any thread. It puts the earlier action back, starts a kernel timer that
 * will send the signal again, and asks the loops to report. Their threads then move that timer, or
 * send the signal themselves. Once it is installed, only the handler writes the variables below. */
#include "observe/interruption.h"

#include <errno.h>
#include <rondo/private/layer.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "os/monotonic.h"

static struct sigaction earlier[SIGTERM + 1];
/* A handler writes these and any thread reads them, all in one total order. */
static rondo_time (*_Atomic grace_period)(void);
static _Atomic(timer_t) deadline;
static atomic_int pending;
static atomic_bool announcing;   /* the handler is still telling the loops */
static _Atomic pid_t pending_in; /* the child of a fork is not the one that was interrupted */

static bool is_pending(void) { return pending && pending_in == getpid(); }

bool interruption_pending(void) {
  if (!is_pending()) return false;
  while (announcing) sched_yield();
  return true;
}

void interruption_postpone(rondo_time delay) {
  timer_settime(deadline, 0, &(struct itimerspec){.it_value = timespec_of(delay)}, NULL);
}

void interruption_finish(void) {
  if (!interruption_pending()) return;
  rondo_process_ending();
  kill(getpid(), pending);
}

/* A program that signals itself counts on running no further. The kernel's timer sends the signal
 * again, whatever becomes of the loops. */
static void on_signal(int signal, siginfo_t *info, void *machine) {
  (void)machine;
  int interrupted_errno = errno;
  sigaction(signal, &earlier[signal], NULL);
  bool from_outside = info->si_code > 0 || info->si_pid != getpid();
  timer_t timer;
  rondo_time grace = 0;
  struct sigevent again = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
  if (from_outside && !is_pending() && !timer_create(CLOCK_MONOTONIC, &again, &timer)) {
    deadline = timer;
    interruption_postpone(RONDO_SECOND);
    announcing = true;
    pending_in = getpid();
    pending = signal;
    grace = grace_period();
    if (grace) interruption_postpone(grace);
    announcing = false;
  }
  if (!grace) raise(signal);
  errno = interrupted_errno;
}

/* Node has a handler for one use, which restores the terminal and raises the signal again. */
static void take(int signal) {
  struct sigaction found;
  if (sigaction(signal, NULL, &found) || found.sa_handler == SIG_IGN) return;
  if (found.sa_handler != SIG_DFL && !(found.sa_flags & SA_RESETHAND)) return;
  earlier[signal] = found;
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, NULL);
}

void interruption_catch(rondo_time (*grace)(void)) {
  if (atomic_exchange(&grace_period, grace)) return;
  take(SIGINT);
  take(SIGTERM);
}

void interruption_catch_again(int signal) {
  if (grace_period && (signal == SIGINT || signal == SIGTERM) && !is_pending()) take(signal);
}
