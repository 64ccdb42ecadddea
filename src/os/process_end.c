/* The handler goes in front of the one that each signal has, and keeps its flags and mask. That one
 * may well mend the fault: V8 turns some into WebAssembly exceptions. */
#include "os/process_end.h"

#include <errno.h>
#include <rondo/private/layer.h>
#include <signal.h>
#include <stdatomic.h>

static void (*_Atomic last_step)(void);
static struct sigaction earlier[NSIG];

void rondo_process_ending(void) {
  void (*step)(void) = last_step;
  int saved = errno;
  if (step) step();
  errno = saved;
}

static bool is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

static bool is_crash(int signal) {
  return is_fault(signal) || signal == SIGABRT || signal == SIGTRAP;
}

static void on_crash(int signal, siginfo_t *info, void *machine) {
  rondo_process_ending();
  const struct sigaction *next = &earlier[signal];
  if (next->sa_handler == SIG_DFL) {
    sigaction(signal, next, NULL);
    /* A faulting instruction runs again, so the core dump is what it would have been. */
    if (!is_fault(signal) || info->si_code <= 0) (void)raise(signal);
  } else if (next->sa_flags & SA_SIGINFO) {
    next->sa_sigaction(signal, info, machine);
  } else {
    next->sa_handler(signal);
  }
}

static void step_in_front(int signal, struct sigaction action) {
  earlier[signal] = action;
  action.sa_flags |= SA_SIGINFO | (action.sa_handler == SIG_DFL ? SA_RESTART | SA_ONSTACK : 0);
  action.sa_sigaction = on_crash;
  sigaction(signal, &action, NULL);
}

void process_end_call(void (*step)(void)) {
  last_step = step;
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction found;
    if (is_crash(signal) && sigaction(signal, NULL, &found) == 0 && found.sa_handler != SIG_IGN)
      step_in_front(signal, found);
  }
}

void process_end_signal_caught(int signal) {
  if (is_crash(signal)) rondo_process_ending();
}

void process_end_signal_released(int signal) {
  struct sigaction found;
  if (!last_step || !is_crash(signal) || sigaction(signal, NULL, &found) < 0) return;
  if (found.sa_handler == SIG_DFL) step_in_front(signal, found);
}
