/* rondo's own words, which go to stderr, and its own exit codes. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include "attach/environment.h"

/* With EXIT_CANNOT_RUN, the last two are what env and timeout give. */
enum { EXIT_USAGE = 2, EXIT_OWN_FAILURE = 125, EXIT_NOT_FOUND = 127 };

/* Prints "rondo: " and the message as one line. Gives `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Complains that setenv has failed with errno. */
int environment_failure(void);

/* Gives `status` if all that was printed has reached stdout, and otherwise complains. */
int finish_output(int status);

#endif
