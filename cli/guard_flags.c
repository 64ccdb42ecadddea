#include "guard_flags.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"
#include "message.h"

#define LIST_FILE "%s/why-alive.txt"

static uint64_t read_threshold(const subcommand *self, const char *text) {
  rondo_time threshold = duration_option(self, "--warn-blocked", text);
  if (threshold < RONDO_MILLISECOND)
    usage_error(self,
                "--warn-blocked needs at least 1ms, not '%.100s'; a number alone is milliseconds",
                text);
  return threshold;
}

/* The others cannot be caught, come by themselves, end the command, or are Node's, as USR1 is. */
static uint64_t read_signal(const subcommand *self, const char *text) {
  static const int usable[] = {SIGUSR2, SIGQUIT, SIGHUP, SIGURG, SIGPWR};
  const char *name = text + (strncasecmp(text, "SIG", 3) == 0 ? 3 : 0);
  char *rest = NULL;
  long number = strtol(text, &rest, 10);
  for (size_t i = 0; i < sizeof usable / sizeof usable[0]; i++)
    if (strcasecmp(name, sigabbrev_np(usable[i])) == 0 || (number == usable[i] && !*rest))
      return (uint64_t)usable[i];
  usage_error(self, "--why-alive-signal needs USR2, QUIT, HUP, URG or PWR, not '%.100s'", text);
}

void guard_flags_read(guard_flags *flags, const subcommand *self, int option, const char *value) {
  if (option == WARN_BLOCKED) flags->warn_blocked = read_threshold(self, value);
  if (option == MAX_TICKS)
    flags->max_ticks = positive_option(self, "--max-ticks-per-iteration", value, 1e15);
  if (option == WHY_ALIVE && !flags->why_alive_signal) flags->why_alive_signal = SIGUSR2;
  if (option == WHY_ALIVE_SIGNAL) flags->why_alive_signal = read_signal(self, value);
  if (option == WHY_EXIT) flags->why_exit = true;
  if (option == STATS) flags->stats = true;
  if (option == JSON_REPORTS) flags->json = true;
}

static bool export_number(const char *variable, uint64_t number) {
  char text[24];
  snprintf(text, sizeof text, "%" PRIu64, number);
  return !number || setenv(variable, text, 1) == 0;
}

static int enable_agent_if(bool exported) {
  if (exported) return agent_enable("guards");
  return environment_failure();
}

int guard_flags_export(const guard_flags *flags) {
  if (!export_number("RONDO_JSON", flags->json)) return environment_failure();
  if (!flags->warn_blocked && !flags->max_ticks && !flags->why_alive_signal && !flags->why_exit &&
      !flags->stats)
    return 0;
  return enable_agent_if(export_number("RONDO_WARN_BLOCKED_NS", flags->warn_blocked) &&
                         export_number("RONDO_MAX_TICKS", flags->max_ticks) &&
                         export_number("RONDO_WHY_ALIVE_SIGNAL", flags->why_alive_signal) &&
                         export_number("RONDO_WHY_EXIT", flags->why_exit) &&
                         export_number("RONDO_STATS", flags->stats));
}

int why_alive_collect(const char *directory) {
  char path[PATH_MAX + sizeof LIST_FILE];
  snprintf(path, sizeof path, LIST_FILE, directory);
  return enable_agent_if(setenv("RONDO_WHY_ALIVE_FILE", path, 1) == 0);
}

void why_alive_show(const char *directory) {
  char path[PATH_MAX + sizeof LIST_FILE];
  snprintf(path, sizeof path, LIST_FILE, directory);
  FILE *list = fopen(path, "re");
  if (!list) return;
  for (int byte = '\n'; byte != EOF; byte = getc(list)) putc(byte, stderr);
  fclose(list);
}
