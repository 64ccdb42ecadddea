#include "guard_flags.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
static uint64_t read_signal(const subcommand *self, const char *flag, const char *text) {
  static const int usable[] = {SIGUSR2, SIGQUIT, SIGHUP, SIGURG, SIGPWR};
  const char *name = text + (strncasecmp(text, "SIG", 3) == 0 ? 3 : 0);
  char *rest = NULL;
  long number = strtol(text, &rest, 10);
  for (size_t i = 0; i < sizeof usable / sizeof usable[0]; i++)
    if (strcasecmp(name, sigabbrev_np(usable[i])) == 0 || (number == usable[i] && !*rest))
      return (uint64_t)usable[i];
  usage_error(self, "%s needs USR2, QUIT, HUP, URG or PWR, not '%.100s'", flag, text);
}

void guard_flags_read(guard_flags *flags, const subcommand *self, int option, const char *value) {
  if (option == WARN_BLOCKED) flags->warn_blocked = read_threshold(self, value);
  if (option == MAX_TICKS)
    flags->max_ticks = positive_option(self, "--max-ticks-per-iteration", value, 1e15);
  if (option == WHY_ALIVE && !flags->why_alive_signal) flags->why_alive_signal = SIGUSR2;
  if (option == WHY_ALIVE_SIGNAL)
    flags->why_alive_signal = read_signal(self, "--why-alive-signal", value);
  if (option == WARN_STARTUP) flags->warn_startup = true;
  if (option == RECORD) flags->record = value;
  if (option == RECORD_SIGNAL) flags->record_signal = read_signal(self, "--record-signal", value);
  if (option == WHY_EXIT) flags->why_exit = true;
  if (option == STATS) flags->stats = true;
  if (option == JSON_REPORTS) flags->json = true;
}

void guard_flags_check(const guard_flags *flags, const subcommand *self) {
  if (flags->warn_startup && !flags->warn_blocked)
    usage_error(self, "--warn-startup needs --warn-blocked");
  if (flags->record_signal && !flags->record) usage_error(self, "--record-signal needs --record");
  if (flags->record && (!*flags->record || *flags->record == '-'))
    usage_error(self, "--record needs a directory, not '%.100s'", flags->record);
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

/* Gives 0 or an errno. */
static int make_directories(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    if (mkdir(path, 0777) != 0 && (errno == ENOSPC || errno == EDQUOT)) return *slash = '/', errno;
  }
  if (mkdir(path, 0777) != 0 && errno != EEXIST) return errno;
  struct stat status;
  if (stat(path, &status) != 0) return errno;
  if (!S_ISDIR(status.st_mode)) return ENOTDIR;
  return access(path, W_OK | X_OK) ? errno : 0;
}

/* The path is absolute, as the command may change its directory. A full disk must not keep a
 * service from starting. */
static int export_recorder(const guard_flags *flags) {
  char here[PATH_MAX] = "", path[PATH_MAX];
  int error = *flags->record == '/' || getcwd(here, sizeof here) ? 0 : errno;
  if (snprintf(path, sizeof path, "%s%s%s", here, *here ? "/" : "", flags->record) >= PATH_MAX)
    error = ENAMETOOLONG;
  for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';) path[--length] = '\0';
  if (!error) error = make_directories(path);
  if (error && error != ENOSPC && error != EDQUOT)
    return complain(EXIT_USAGE, "cannot record in %s: %s; give --record another directory",
                    flags->record, strerror(error));
  bool exported = setenv("RONDO_RECORD", path, 1) == 0 &&
                  export_number("RONDO_RECORD_SIGNAL", flags->record_signal ?: SIGUSR2);
  return exported ? 0 : environment_failure();
}

int guard_flags_export(const guard_flags *flags) {
  int status = flags->record ? export_recorder(flags) : 0;
  if (status) return status;
  if (!export_number("RONDO_JSON", flags->json)) return environment_failure();
  if (!flags->warn_blocked && !flags->max_ticks && !flags->why_alive_signal && !flags->why_exit &&
      !flags->stats && !flags->record)
    return 0;
  return enable_agent_if(export_number("RONDO_WARN_BLOCKED_NS", flags->warn_blocked) &&
                         export_number("RONDO_WARN_STARTUP", flags->warn_startup) &&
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
