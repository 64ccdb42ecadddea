/* The guards' flags of `rondo run`, which reach the command through its environment. */
#ifndef CLI_GUARD_FLAGS_H
#define CLI_GUARD_FLAGS_H

#include "options.h"

enum {
  WARN_BLOCKED = 512,
  MAX_TICKS,
  WHY_ALIVE,
  WHY_ALIVE_SIGNAL,
  WHY_EXIT,
  STATS,
  JSON_REPORTS,
  WARN_STARTUP,
  RECORD,
  RECORD_SIGNAL
};

/* clang-format off */
#define GUARD_OPTIONS                                              \
  {"warn-blocked", required_argument, NULL, WARN_BLOCKED},         \
  {"warn-startup", no_argument, NULL, WARN_STARTUP},               \
  {"record", required_argument, NULL, RECORD},                     \
  {"record-signal", required_argument, NULL, RECORD_SIGNAL},       \
  {"max-ticks-per-iteration", required_argument, NULL, MAX_TICKS}, \
  {"why-alive", no_argument, NULL, WHY_ALIVE},                     \
  {"why-alive-signal", required_argument, NULL, WHY_ALIVE_SIGNAL}, \
  {"why-exit", no_argument, NULL, WHY_EXIT},                       \
  {"stats", no_argument, NULL, STATS},                             \
  {"json", no_argument, NULL, JSON_REPORTS}
/* clang-format on */

#define GUARD_HELP                                                                           \
  "  --warn-blocked TIME    Warn, while it lasts, of a callback or a chain of ticks or\n"    \
  "                         promises that takes longer than this, such as 100ms or 0.5s.\n"  \
  "  --warn-startup         With --warn-blocked, warn of loading modules at start-up too.\n" \
  "  --record DIR           Keep the loop's last seconds, and save them in DIR on such a\n"  \
  "                         warning, on a crash and on SIGUSR2, for rondo trace --from.\n"   \
  "  --record-signal SIGNAL\n"                                                               \
  "                         With --record, save on another signal, such as URG.\n"           \
  "  --max-ticks-per-iteration N\n"                                                          \
  "                         After N ticks in a turn, have the rest wait for the next.\n"     \
  "  --why-alive            List what keeps the loop alive, and where each thing was\n"      \
  "                         made, on SIGUSR2 and when the command is interrupted.\n"         \
  "  --why-alive-signal SIGNAL\n"                                                            \
  "                         The same with another signal, such as QUIT for Ctrl-\\.\n"       \
  "  --why-exit             If the loop runs dry, list the awaits that never resumed.\n"     \
  "  --stats                At exit, print the back end, turns, callbacks by phase, time\n"  \
  "                         busy and idle, and how many file operations ran inline.\n"       \
  "  --json                 Write each report of a guard as one line of JSON.\n"

/* Zero is off. */
typedef struct guard_flags {
  uint64_t warn_blocked, max_ticks, why_alive_signal, record_signal;
  const char *record;
  bool warn_startup, why_exit, stats, json;
} guard_flags;

/* Does nothing for another option. It reports a wrong value, and exits. */
void guard_flags_read(guard_flags *flags, const subcommand *self, int option, const char *value);

/* Reports a flag that lacks the one it belongs to, and exits. */
void guard_flags_check(const guard_flags *flags, const subcommand *self);

/* Puts them into this process's environment, and makes the recorder's directory. Gives 0, or an
 * exit code after saying why. */
int guard_flags_export(const guard_flags *flags);

/* Has the command's processes, if they are interrupted, write what keeps them alive into a file in
 * `directory`. Gives 0, or an exit code after saying why. */
int why_alive_collect(const char *directory);

/* Copies that file, if there is one, to stderr. */
void why_alive_show(const char *directory);

#endif
