/* The handler goes in front of the one that each signal has, and keeps its flags and mask. That one
 * may well mend the fault: V8 turns some into WebAssembly exceptions. */
#include "os/process_end.h"

#include <errno.h>
#include <rondo/private/layer.h>
#include <signal.h>
#include <stdatomic.h>

static void (*_Atomic last_step)(bool is_sure); /* guards no other memory */
static struct sigaction earlier[NSIG];

static void take_step(bool is_sure) {
  void (*step)(bool) = last_step;
  int saved = errno;
  if (step) step(is_sure);
  errno = saved;
}

void rondo_process_ending(void) { take_step(false); }

static bool is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

static bool is_crash(int signal) {
  return is_fault(signal) || signal == SIGABRT || signal == SIGTRAP;
}

/* What others send to end a process. */
static bool is_request(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM ||
         signal == SIGUSR2 || signal == SIGALRM || signal == SIGXCPU;
}

static bool has_default_action(int signal) {
  struct sigaction found;
  return sigaction(signal, NULL, &found) == 0 && found.sa_handler == SIG_DFL;
}

static void on_signal(int signal, siginfo_t *info, void *machine) {
  const struct sigaction *next = &earlier[signal];
  take_step(next->sa_handler == SIG_DFL || next->sa_flags & SA_RESETHAND);
  if (next->sa_handler == SIG_DFL) {
    sigaction(signal, next, NULL);
    /* A faulting instruction runs again, so the core dump is what it would have been. */
    if (!is_fault(signal) || info->si_code <= 0) (void)raise(signal);
    return;
  }
  if (next->sa_flags & SA_SIGINFO)
    next->sa_sigaction(signal, info, machine);
  else
    next->sa_handler(signal);
  if (has_default_action(signal)) take_step(true);
}

/* Node's own handler for a request is for one use, and raises the signal again. Any other is a
 * listener, with which the process goes on. */
static void step_in_front(int signal) {
  struct sigaction action;
  if (!is_crash(signal) && !is_request(signal)) return;
  if (sigaction(signal, NULL, &action) < 0 || action.sa_handler == SIG_IGN) return;
  bool is_default = action.sa_handler == SIG_DFL;
  if (is_request(signal) && !is_default && !(action.sa_flags & SA_RESETHAND)) return;
  earlier[signal] = action;
  action.sa_flags |= SA_SIGINFO | (is_default ? SA_RESTART | SA_ONSTACK | SA_RESETHAND : 0);
  action.sa_sigaction = on_signal;
  sigaction(signal, &action, NULL);
}

void process_end_call(void (*step)(bool is_sure)) {
  last_step = step;
  for (int signal = 1; signal < NSIG; signal++) step_in_front(signal);
}

void process_end_signal_caught(int signal) {
  if (is_crash(signal)) rondo_process_ending();
}

void process_end_signal_released(int signal) {
  if (last_step && has_default_action(signal)) step_in_front(signal);
}
