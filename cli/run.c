/* rondo run: becomes the command, so its output, signals and exit status need no forwarding. */
#include <stddef.h>

#include "guard_flags.h"
#include "launch.h"
#include "options.h"

static int run_main(int argc, char **argv) {
  enum { BACKEND = 256 };
  static const struct option options[] = {
      {"backend", required_argument, NULL, BACKEND},
      GUARD_OPTIONS,
      HELP_OPTION,
      {0},
  };
  const char *backend = NULL;
  guard_flags guards = {0};
  for (int option = 0; (option = next_option(&run_subcommand, argc, argv, "", options)) != -1;) {
    if (option == BACKEND) backend = optarg;
    guard_flags_read(&guards, &run_subcommand, option, optarg);
  }
  if (optind == argc)
    usage_error(&run_subcommand, "run needs a command, as in rondo run -- node app.js");

  launch command;
  int status = launch_prepare(&command, argv + optind, backend);
  if (!status) status = guard_flags_export(&guards);
  return status ? status : launch_exec(&command);
}

const subcommand run_subcommand = {
    .name = "run",
    .usage = "[OPTION...] -- CMD...",
    .summary = "Run a command, and the programs that it starts, on rondo's loop",
    .details =
        "  --backend uring|epoll  The default is RONDO_BACKEND or, if that is unset, io_uring\n"
        "                         where the kernel allows it and epoll elsewhere.\n" GUARD_HELP
        "\n"
        "The exit status is the command's own, or else 2 for wrong usage, 125 if the kernel\n"
        "refuses the back end or rondo itself fails, 126 if the command cannot be run or\n"
        "attached to, and 127 if it is not found.\n",
    .main = run_main,
};
