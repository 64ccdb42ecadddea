#include <rondo/types.h>

#define NAME(names, value) \
  ((unsigned)(value) < sizeof(names) / sizeof(names)[0] ? (names)[value] : "unknown")

const char *rondo_phase_name(rondo_phase phase) {
  static const char *const names[] = {
      [RONDO_PHASE_NONE] = "main",       [RONDO_PHASE_TIMERS] = "timers",
      [RONDO_PHASE_PENDING] = "pending", [RONDO_PHASE_IDLE] = "idle",
      [RONDO_PHASE_PREPARE] = "prepare", [RONDO_PHASE_POLL] = "poll",
      [RONDO_PHASE_CHECK] = "check",     [RONDO_PHASE_CLOSE] = "close",
  };
  return NAME(names, phase);
}

const char *rondo_kind_name(rondo_kind kind) {
  static const char *const names[] = {
      [RONDO_KIND_NONE] = "none",
      [RONDO_KIND_TICK] = "tick",
      [RONDO_KIND_MICROTASK] = "microtask",
      [RONDO_KIND_TIMER] = "timer",
      [RONDO_KIND_IMMEDIATE] = "immediate",
      [RONDO_KIND_HOOK] = "hook",
      [RONDO_KIND_WAKEUP] = "wake-up",
      [RONDO_KIND_WATCH] = "watch",
      [RONDO_KIND_TCP] = "tcp",
      [RONDO_KIND_PIPE] = "pipe",
      [RONDO_KIND_TERMINAL] = "terminal",
      [RONDO_KIND_UDP] = "udp",
      [RONDO_KIND_PROCESS] = "process",
      [RONDO_KIND_SIGNAL] = "signal",
      [RONDO_KIND_FILE_WATCH] = "file-watch",
      [RONDO_KIND_FILE_POLL] = "file-poll",
      [RONDO_KIND_ACCEPT] = "accept",
      [RONDO_KIND_CONNECT] = "connect",
      [RONDO_KIND_WRITE] = "write",
      [RONDO_KIND_SHUTDOWN] = "shutdown",
      [RONDO_KIND_CLOSE] = "close",
      [RONDO_KIND_WORK] = "work",
      [RONDO_KIND_FILE] = "file",
      [RONDO_KIND_LOOKUP] = "lookup",
      [RONDO_KIND_RANDOM] = "random",
      [RONDO_KIND_REJECTION] = "rejection",
      [RONDO_KIND_EXIT] = "exit",
  };
  return NAME(names, kind);
}

const char *rondo_version(void) { return RONDO_VERSION; }
