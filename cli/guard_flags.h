/* The guards' flags of `rondo run`, which reach the command through its environment. */
#ifndef CLI_GUARD_FLAGS_H
#define CLI_GUARD_FLAGS_H

#include "options.h"

enum { WARN_BLOCKED = 512, MAX_TICKS, WHY_ALIVE, WHY_ALIVE_SIGNAL, WHY_EXIT, STATS, JSON_REPORTS };

/* clang-format off */
#define GUARD_OPTIONS                                              \
  {"warn-blocked", required_argument, NULL, WARN_BLOCKED},         \
  {"max-ticks-per-iteration", required_argument, NULL, MAX_TICKS}, \
  {"why-alive", no_argument, NULL, WHY_ALIVE},                     \
  {"why-alive-signal", required_argument, NULL, WHY_ALIVE_SIGNAL}, \
  {"why-exit", no_argument, NULL, WHY_EXIT},                       \
  {"stats", no_argument, NULL, STATS},                             \
  {"json", no_argument, NULL, JSON_REPORTS}
/* clang-format on */

#define GUARD_HELP                                                                          \
  "  --warn-blocked TIME    Warn, while it lasts, of a callback or a chain of ticks or\n"   \
  "                         promises that takes longer than this, such as 100ms or 0.5s.\n" \
  "  --max-ticks-per-iteration N\n"                                                         \
  "                         After N ticks in a turn, have the rest wait for the next.\n"    \
  "  --why-alive            List what keeps the loop alive, and where each thing was\n"     \
  "                         made, on SIGUSR2 and when the command is interrupted.\n"        \
  "  --why-alive-signal SIGNAL\n"                                                           \
  "                         The same with another signal, such as QUIT for Ctrl-\\.\n"      \
  "  --why-exit             If the loop runs dry, list the awaits that never resumed.\n"    \
  "  --stats                At exit, print the back end, turns, callbacks by phase, time\n" \
  "                         busy and idle, and how many file operations ran inline.\n"      \
  "  --json                 Write each report of a guard as one line of JSON.\n"

/* Zero is off. */
typedef struct guard_flags {
  uint64_t warn_blocked, max_ticks, why_alive_signal;
  bool why_exit, stats, json;
} guard_flags;

/* Does nothing for another option. It reports a wrong value, and exits. */
void guard_flags_read(guard_flags *flags, const subcommand *self, int option, const char *value);

/* Puts them into this process's environment. Gives 0, or an exit code after saying why. */
int guard_flags_export(const guard_flags *flags);

/* Has the command's processes, if they are interrupted, write what keeps them alive into a file in
 * `directory`. Gives 0, or an exit code after saying why. */
int why_alive_collect(const char *directory);

/* Copies that file, if there is one, to stderr. */
void why_alive_show(const char *directory);

#endif
