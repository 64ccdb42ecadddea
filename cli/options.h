/* Reading a subcommand's options. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <getopt.h>
#include <rondo/types.h>

#include "subcommand.h"

/* Every table of long options has this row. */
#define HELP_OPTION \
  { "help", no_argument, NULL, 'h' }

/* As getopt_long, but it stops at the command, which is then at argv + optind. It answers --help,
 * and reports a wrong option, by itself; then it exits. `letters` are the short options, as "o:".
 */
int next_option(const subcommand *self, int argc, char **argv, const char *letters,
                const struct option *options);

/* The value of `flag`, such as "--max-delay", as a duration. It reports a wrong one, and exits. */
rondo_time duration_option(const subcommand *self, const char *flag, const char *text);

/* The same for a whole number from 1 to `most`, written as 1000, 1_000, 1,000 or 1e3. */
uint64_t positive_option(const subcommand *self, const char *flag, const char *text, double most);

/* Prints the message and the subcommand's usage, and exits with EXIT_USAGE. */
_Noreturn void usage_error(const subcommand *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
