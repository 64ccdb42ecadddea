#include "observe/guards.h"

#include <errno.h>
#include <rondo/guard.h>
#include <rondo/tick.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "observe/engine.h"
#include "observe/reporter.h"
#include "observe/saver.h"
#include "observe/watchdog.h"

/* 0 if the variable is not set, or after saying that it is no number from `least` to `most`. */
static uint64_t setting(const char *variable, uint64_t least, uint64_t most) {
  const char *text = secure_getenv(variable);
  if (!text || !*text) return 0;
  uint64_t value = text[strspn(text, "0123456789")] ? UINT64_MAX : strtoull(text, NULL, 10);
  if (!value || (value >= least && value <= most)) return value;
  dprintf(STDERR_FILENO, "rondo: %s is \"%s\", and is ignored; use the flags of rondo run\n",
          variable, text);
  return 0;
}

/* The recorder gets its samples from the watchdog, also where that is to warn of nothing. */
static int watch_if_asked(rondo_loop *loop) {
  const char *directory = secure_getenv("RONDO_RECORD");
  watchdog_tasks tasks = {
      .threshold = setting("RONDO_WARN_BLOCKED_NS", RONDO_MILLISECOND, INT64_MAX),
      .warns_of_loading = setting("RONDO_WARN_STARTUP", 1, 1)};
  int error = 0;
  if (directory && *directory) {
    error = saver_start(directory, (int)setting("RONDO_RECORD_SIGNAL", 1, NSIG - 1));
    if (!error) error = recorder_start(loop, &tasks.recorder);
    if (!tasks.threshold) tasks.threshold = RONDO_NEVER;
  }
  return error || !tasks.threshold ? error : watchdog_start(loop, &tasks);
}

void guards_start_if_asked(rondo_loop *loop) {
  if (engine_loop_here()) {
    watchdog_enclose(engine_loop_here(), loop);
    return;
  }
  uint64_t max_ticks = setting("RONDO_MAX_TICKS", 1, INT64_MAX);
  reporter_tasks tasks = {.stats = setting("RONDO_STATS", 1, 1),
                          .list_signal = (int)setting("RONDO_WHY_ALIVE_SIGNAL", 1, NSIG - 1),
                          .list_file = secure_getenv("RONDO_WHY_ALIVE_FILE")};
  int error = watch_if_asked(loop);
  if (!error && max_ticks) error = rondo_set_queue_limits(loop, max_ticks, 0);
  if (!error && (tasks.stats || tasks.list_signal || tasks.list_file))
    error = reporter_start(loop, &tasks);
  if (error)
    dprintf(STDERR_FILENO, "rondo: process %d is not guarded: %s\n", getpid(), strerror(-error));
}
