/* What session.js needs of the scheduler, and a write that is no event of the run. */
#include <fcntl.h>
#include <limits.h>
#include <rondo/private/tools.h>
#include <stdlib.h>
#include <unistd.h>

#include "addon.h"

/* (file, text). One write, so that the lines of several processes do not mix. */
static napi_value append(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  addon_arguments(env, info, 2, arguments);
  char path[PATH_MAX] = "";
  size_t size = 0;
  napi_get_value_string_utf8(env, arguments[0], path, sizeof path, NULL);
  napi_get_value_string_utf8(env, arguments[1], NULL, 0, &size);
  char *text = malloc(size + 1);
  int fd = text ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (fd >= 0) {
    napi_get_value_string_utf8(env, arguments[1], text, size + 1, NULL);
    if (write(fd, text, size) != (ssize_t)size)
      napi_throw_error(env, NULL, "rondo: cannot record a test's result; is TMPDIR full?");
    close(fd);
  }
  free(text);
  return NULL;
}

/* (isChosen) */
static napi_value choose_order(napi_env env, napi_callback_info info) {
  napi_value argument = NULL;
  rondo_loop *loop = addon_arguments(env, info, 1, &argument);
  bool is_chosen = false;
  napi_get_value_bool(env, argument, &is_chosen);
  rondo_schedule_set_role(loop, is_chosen ? RONDO_ROLE_PROGRAM : RONDO_ROLE_LAUNCHER);
  return NULL;
}

/* (scope) */
static napi_value enter_scope(napi_env env, napi_callback_info info) {
  napi_value argument = NULL;
  rondo_loop *loop = addon_arguments(env, info, 1, &argument);
  uint32_t scope = 0;
  napi_get_value_uint32(env, argument, &scope);
  rondo_schedule_set_scope(loop, scope);
  return NULL;
}

const addon_function runner_functions[] = {
    {"runnersAppend", append},
    {"runnersChooseOrder", choose_order},
    {"runnersScope", enter_scope},
    {0},
};
