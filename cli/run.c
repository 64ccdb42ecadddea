/* rondo run: becomes the command, so its output, signals and exit status need no forwarding. Only
 * under a schedule, or for a test runner, does it stay, to check the run. */
#include <stdio.h>
#include <string.h>

#include "guard_flags.h"
#include "launch.h"
#include "options.h"
#include "schedule.h"
#include "tests/test_flags.h"
#include "trace/supervise.h"

/* What is looked at once the command has ended. */
typedef struct checks {
  rondo_world *world;
  test_flags tests;
} checks;

static int report(void *context, const ending *end) {
  checks *checks = context;
  if (checks->world) replay_end(checks->world, end);
  return test_flags_end(&checks->tests, end != NULL);
}

enum { MAX_FLAGS = 512 };

static void list_flag(char list[MAX_FLAGS], const struct option *known, int option) {
  while (known->val != option) known++;
  size_t length = strlen(list);
  snprintf(list + length, MAX_FLAGS - length, "%s--%s", length ? ", " : "", known->name);
}

static int run_main(int argc, char **argv) {
  enum { BACKEND = 256, SCHEDULE, TEST, LEAKS, VIRTUAL_TIME };
  static const struct option options[] = {
      {"backend", required_argument, NULL, BACKEND},
      {"schedule", required_argument, NULL, SCHEDULE},
      {"test", required_argument, NULL, TEST},
      {"virtual-time", no_argument, NULL, VIRTUAL_TIME},
      {"leaks", no_argument, NULL, LEAKS},
      GUARD_OPTIONS,
      HELP_OPTION,
      {0},
  };
  const char *backend = NULL;
  const rondo_schedule *schedule = NULL;
  bool virtual_time = false;
  guard_flags guards = {0};
  char flags[MAX_FLAGS] = "";
  static checks checks; /* The process that reports frees them. */
  for (int option = 0; (option = next_option(&run_subcommand, argc, argv, "", options)) != -1;) {
    if (option == BACKEND) backend = optarg;
    if (option == SCHEDULE) schedule = schedule_option(&run_subcommand, optarg);
    if (option == TEST) test_flags_choose(&checks.tests, &run_subcommand, optarg);
    if (option == LEAKS) checks.tests.leaks = true;
    if (option == VIRTUAL_TIME) virtual_time = true;
    guard_flags_read(&guards, &run_subcommand, option, optarg);
    list_flag(flags, options, option);
  }
  guard_flags_check(&guards, &run_subcommand);
  if (optind == argc)
    usage_error(&run_subcommand, "run needs a command, as in rondo run -- node app.js");

  launch command;
  bool scheduled = schedule || virtual_time;
  int status = launch_prepare_run(&command, argv + optind, backend, scheduled ? NULL : flags);
  if (!status && program_passes_layer_on(command.program.kind))
    status = guard_flags_export(&guards);
  if (status) return status;
  if (!scheduled && !test_flags_given(&checks.tests)) return launch_exec(&command);
  if (scheduled) status = replay_begin(&checks.world, schedule);
  if (!status) status = test_flags_begin(&checks.tests);
  if (!status) return supervise(&command, report, &checks);
  report(&checks, NULL);
  return status;
}

const subcommand run_subcommand = {
    .name = "run",
    .usage = "[OPTION...] -- CMD...",
    .summary = "Run a command, and the programs that it starts, on rondo's loop",
    .details =
        "  --backend uring|epoll  The default is RONDO_BACKEND or, if that is unset, io_uring\n"
        "                         where the kernel allows it and epoll elsewhere.\n"
        "  --schedule TOKEN       Replay an order that rondo explore has found.\n"
        "  --test ID              Run only this test, as 'FILE > SUITE > NAME', or this file.\n"
        "  --leaks                Name each test that leaves a timer, socket, watcher, worker or\n"
        "                         child behind, and then exit with 1.\n"
        "  --virtual-time         Let waits take no real time.\n" GUARD_HELP
        "\n"
        "A program that rondo cannot attach to runs on its own loop, after a line that says\n"
        "why. With --schedule or --virtual-time it is refused.\n"
        "\n"
        "The exit status is the command's own, or else 2 for wrong usage, 125 if the kernel\n"
        "refuses the back end or rondo itself fails, 126 if the command cannot be run or is\n"
        "refused, and 127 if it is not found.\n",
    .main = run_main,
};
