#include "backend.h"

#include <errno.h>
#include <rondo/private/tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "message.h"

#define VARIABLE "RONDO_BACKEND"

static bool parse(const char *name, rondo_backend *backend) {
  if (strcasecmp(name, "uring") == 0 || strcasecmp(name, "io_uring") == 0)
    *backend = RONDO_BACKEND_URING;
  else if (strcasecmp(name, "epoll") == 0)
    *backend = RONDO_BACKEND_EPOLL;
  else if (strcasecmp(name, "auto") == 0)
    *backend = RONDO_BACKEND_AUTO;
  else
    return false;
  return true;
}

const char *backend_refusal(int error) {
  static char text[128];
  const char *cause = error == -EPERM    ? "is forbidden here"
                      : error == -ENOSYS ? "needs Linux 6.1 or later, built with it"
                      : error == -ENOMEM ? "needs more locked memory than ulimit -l allows"
                                         : "does not start here";
  snprintf(text, sizeof text, "io_uring %s (%s)", cause, strerrorname_np(-error));
  return text;
}

int backend_choose(const char *option, rondo_backend *backend) {
  const char *name = option ? option : getenv(VARIABLE);
  if (!name || (!option && !*name)) name = "auto";
  if (!parse(name, backend))
    return complain(EXIT_USAGE, "%s is '%s'; use uring or epoll", option ? "--backend" : VARIABLE,
                    name);
  int error = *backend == RONDO_BACKEND_URING ? rondo_backend_probe(*backend) : 0;
  return error ? complain(EXIT_OWN_FAILURE, "%s; use --backend epoll", backend_refusal(error)) : 0;
}

int backend_export(rondo_backend backend) {
  if (rondo_seccomp_export() != 0) return -1;
  if (backend == RONDO_BACKEND_AUTO) return unsetenv(VARIABLE);
  return setenv(VARIABLE, backend == RONDO_BACKEND_URING ? "uring" : "epoll", 1);
}
