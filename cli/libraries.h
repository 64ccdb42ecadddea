/* The libraries that a program loads at start, as the dynamic linker finds them. */
#ifndef CLI_LIBRARIES_H
#define CLI_LIBRARIES_H

#include <limits.h>
#include <stdbool.h>

/* Finds the first that exports libuv. None of the program's code runs. */
bool libraries_find_libuv(const char *binary, char path[PATH_MAX]);

#endif
