#ifndef CLI_EXPLORE_REPLAY_COMMAND_H
#define CLI_EXPLORE_REPLAY_COMMAND_H

#include "../launch.h"

/* A line to paste into a shell, for the caller to free. `test` is an id for --test, or NULL. */
char *replay_command(const launch *command, const char *token, const char *test);

#endif
