#include "agent.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "installation.h"
#include "message.h"

static bool prepend(const char *variable, const char *item, const char *separator) {
  const char *old = getenv(variable);
  char *value = NULL;
  if (asprintf(&value, "%s%s%s", item, old ? separator : "", old ? old : "") < 0) return false;
  bool done = setenv(variable, value, 1) == 0;
  free(value);
  return done;
}

/* It comes first, so that it sees what the user's own preloaded modules do. */
static bool require_first(const char *path) {
  char option[2 * PATH_MAX + 16];
  char *end = stpcpy(option, "--require \"");
  for (; *path; path++) {
    if (*path == '"' || *path == '\\') *end++ = '\\';
    *end++ = *path;
  }
  memcpy(end, "\"", 2);
  if (setenv("RONDO_AGENT_OPTION", option, 1) < 0) return false; /* for uv/agent.c */
  const char *old = getenv("NODE_OPTIONS");
  return (old && strstr(old, option)) || prepend("NODE_OPTIONS", option, " ");
}

int agent_enable(const char *feature) {
  char path[PATH_MAX];
  int status = installation_find("agent/agent.js", path);
  if (status || (require_first(path) && prepend("RONDO_AGENT", feature, ","))) return status;
  return environment_failure();
}
