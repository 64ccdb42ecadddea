#include "installation.h"

#include <errno.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "message.h"

static bool find_in(const char *directory, const char *name, char path[PATH_MAX]) {
  return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX && access(path, R_OK) == 0;
}

int installation_find(const char *name, char path[PATH_MAX]) {
  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
    return complain(EXIT_OWN_FAILURE, "cannot read /proc/self/exe (%s); mount /proc",
                    strerror(errno));
  const char *directory = dirname(self);
  if (find_in(directory, name, path)) return 0;

  char installed[PATH_MAX + sizeof PRIVATE_DIR_FROM_BIN], resolved[PATH_MAX];
  snprintf(installed, sizeof installed, "%s/%s", directory, PRIVATE_DIR_FROM_BIN);
  if (realpath(installed, resolved) && find_in(resolved, name, path)) return 0;
  return complain(
      EXIT_OWN_FAILURE,
      "%s is neither in %s nor in %s; move rondo's whole prefix, or link to the command "
      "instead of copying it",
      name, directory, installed);
}
