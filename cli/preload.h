/* LD_PRELOAD. */
#ifndef CLI_PRELOAD_H
#define CLI_PRELOAD_H

/* Adds a librondo-* to this process's LD_PRELOAD, after the user's own libraries and in place of
 * any other copy of it. Gives 0, or an exit code after saying why. */
int preload_library(const char *library);

#endif
