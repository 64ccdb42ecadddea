/* A handler that was there before goes first, since the signal may be no crash: V8 turns a fault in
 * WebAssembly into an exception. The process is dying once the signal has its default action. Only
 * the first thread that finds it so writes `frames`, before it sets `fatal`. */
#include "observe/fatal_signal.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "observe/symbol.h"
#include "os/call_stack.h"

static const char *const names[] = {
    [SIGILL] = "SIGILL", [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT",
    [SIGBUS] = "SIGBUS", [SIGFPE] = "SIGFPE",   [SIGSEGV] = "SIGSEGV",
};

enum { SIGNALS = sizeof names / sizeof names[0], ABORT_FRAMES = 12 };

static struct sigaction earlier[SIGNALS];
static void (*on_dying)(void);
static void *frames[ABORT_FRAMES];
static atomic_int fatal;

/* Whether the program goes on. */
static bool pass_on(int signal, siginfo_t *info, void *machine) {
  const struct sigaction *theirs = &earlier[signal];
  if (theirs->sa_handler == SIG_DFL) return false;
  if (theirs->sa_flags & SA_SIGINFO)
    theirs->sa_sigaction(signal, info, machine);
  else
    theirs->sa_handler(signal);
  struct sigaction present;
  sigaction(signal, NULL, &present);
  return present.sa_handler != SIG_DFL && !(theirs->sa_flags & SA_RESETHAND);
}

/* Only under abort is the stack sure to be whole. */
static void on_signal(int signal, siginfo_t *info, void *machine) {
  static atomic_bool is_dying;
  int interrupted_errno = errno;
  if (!pass_on(signal, info, machine)) {
    if (!atomic_exchange(&is_dying, true)) {
      if (signal == SIGABRT) call_stack(frames, ABORT_FRAMES);
      fatal = signal;
    }
    on_dying();
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal); /* It is blocked until this returns, so a core file shows the fault. */
  }
  errno = interrupted_errno;
}

void fatal_signals_catch_again(void) {
  struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK}, found;
  sigfillset(&ours.sa_mask);
  for (int signal = 0; on_dying && signal < SIGNALS; signal++) {
    if (!names[signal] || sigaction(signal, NULL, &found)) continue;
    if (found.sa_handler == SIG_IGN || found.sa_sigaction == on_signal) continue;
    earlier[signal] = found;
    sigaction(signal, &ours, NULL);
  }
}

void fatal_signals_catch(void (*dying)(void)) {
  call_stack(frames, 0); /* The unwinder sets itself up, which a handler must not. */
  on_dying = dying;
  fatal_signals_catch_again();
}

/* Node aborts from a function of this name when V8's heap is full. */
static bool is_out_of_memory(void) {
  for (size_t i = 0; i < ABORT_FRAMES && frames[i]; i++) {
    symbol found;
    symbol_find(&found, (char *)frames[i] - 1); /* inside the call */
    if (strstr(found.text, "OOMErrorHandler") || strstr(found.text, "ProcessOutOfMemory"))
      return true;
  }
  return false;
}

fatal_words fatal_signal_in_words(void) {
  const char *name = names[fatal];
  return (fatal_words){name, name && is_out_of_memory() ? "running out of memory" : name};
}
