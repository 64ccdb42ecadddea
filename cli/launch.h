/* Starting a command with the layer. `run` prepares and executes; a subcommand that watches the
 * command prepares once, sets its own variables, and executes in each child that it forks. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include "program.h"

typedef struct launch {
  char **argv;
  program program;
} launch;

/* Finds argv[0], checks that rondo can attach to it, and puts the layer and the back end into this
 * process's environment. `backend` is the value of --backend, or NULL. Gives 0, or an exit code
 * after saying why. */
int launch_prepare(launch *command, char **argv, const char *backend);

/* The same, but a program that rondo cannot attach to may run on its own loop, after a line that
 * names `flags` as having no effect. With NULL it may not. */
int launch_prepare_run(launch *command, char **argv, const char *backend, const char *flags);

/* Replaces this process with the command. It returns only on failure, with an exit code, after
 * saying why. */
int launch_exec(const launch *command);

#endif
