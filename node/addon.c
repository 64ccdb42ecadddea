#include "addon.h"

#include <dlfcn.h>
#include <uv.h>

static const addon_function *const tables[] = {shared_functions,
                                               trace_functions,
                                               guard_functions,
                                               schedule_functions,
                                               value_functions,
                                               runner_functions,
                                               NULL};

rondo_loop *addon_arguments(napi_env env, napi_callback_info info, size_t count,
                            napi_value *arguments) {
  void *loop = NULL;
  napi_get_cb_info(env, info, &count, arguments, NULL, &loop);
  return loop;
}

double addon_number(napi_env env, napi_value value) {
  double number = 0;
  napi_get_value_double(env, value, &number);
  return number;
}

napi_value addon_from_number(napi_env env, double number) {
  napi_value value = NULL;
  napi_create_double(env, number, &value);
  return value;
}

const char *addon_text(napi_env env, napi_value value, char *text, size_t size) {
  *text = '\0';
  return value && napi_get_value_string_utf8(env, value, text, size, NULL) == napi_ok ? text : NULL;
}

/* A child may have inherited NODE_OPTIONS without LD_PRELOAD, or have kept its own loop. */
static rondo_loop *loop_of(napi_env env) {
  uv_loop_t *loop = NULL;
  rondo_loop *(*behind)(uv_loop_t *) = dlsym(RTLD_DEFAULT, "rondo_loop_behind");
  return behind && napi_get_uv_event_loop(env, &loop) == napi_ok ? behind(loop) : NULL;
}

static void export_table(napi_env env, napi_value exports, const addon_function *table,
                         rondo_loop *loop) {
  for (; table->name; table++) {
    napi_value function = NULL;
    napi_create_function(env, table->name, NAPI_AUTO_LENGTH, table->call, loop, &function);
    napi_set_named_property(env, exports, table->name, function);
  }
}

NAPI_MODULE_INIT() {
  /* Node 24's test runner repeats the --require of NODE_OPTIONS on its children's command lines. */
  static _Thread_local bool was_loaded;
  rondo_loop *loop = was_loaded ? NULL : loop_of(env);
  was_loaded = true;
  napi_value attached = NULL;
  napi_get_boolean(env, loop != NULL, &attached);
  napi_set_named_property(env, exports, "attached", attached);
  for (size_t i = 0; loop && tables[i]; i++) export_table(env, exports, tables[i], loop);
  return exports;
}
