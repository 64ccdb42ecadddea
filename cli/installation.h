/* The files that come with the command. They are found from its own location, so that a build tree
 * works and an installation may be moved. */
#ifndef CLI_INSTALLATION_H
#define CLI_INSTALLATION_H

#include <limits.h>

#define LAYER_FILE "librondo-uv.so"

/* Looks for `name` beside the command, and then in lib/rondo of its prefix. Gives 0, or an exit
 * code after saying why. */
int installation_find(const char *name, char path[PATH_MAX]);

#endif
