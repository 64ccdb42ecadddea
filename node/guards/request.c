#include "request.h"

#include <stdio.h>
#include <string.h>

#include "addon.h"
#include "v8_hooks.h"
#include "values.h"

static bool is_object(napi_env env, napi_value value) {
  napi_valuetype type = napi_undefined;
  return value && napi_typeof(env, value, &type) == napi_ok && type == napi_object;
}

static napi_value element_of(napi_env env, napi_value array, uint32_t index) {
  napi_value value = NULL;
  napi_get_element(env, array, index, &value);
  return value;
}

static napi_value from_storage(napi_env env, napi_value data, napi_value storage) {
  napi_value entries = v8_map_entries(data);
  uint32_t count = 0;
  if (entries) napi_get_array_length(env, entries, &count);
  for (uint32_t i = 0; i < count; i += 2) {
    bool is_ours = false;
    napi_strict_equals(env, element_of(env, entries, i), storage, &is_ours);
    if (is_ours) return element_of(env, entries, i + 1);
  }
  return NULL;
}

/* The running callback is one of a request, or was begun by one. */
static napi_value from_callbacks(napi_env env, v8_isolate *isolate, napi_value callbacks,
                                 uint32_t count) {
  double own = v8_execution_id(isolate), ids[] = {own, v8_trigger_id(isolate)};
  for (size_t i = 0; i < 2 && ids[i] > 0; i++) {
    napi_value it = element_of(env, callbacks, (uint32_t)((uint64_t)ids[i] % count));
    if (!is_object(env, it) || addon_number(env, field_of(env, it, "id")) != ids[i]) continue;
    if (ids[i] == own || own > addon_number(env, field_of(env, it, "earlierIds")))
      return field_of(env, it, "request");
  }
  return NULL;
}

/* A query string may hold a secret, and so may the part before the path that a proxy is sent. */
static void describe(napi_env env, napi_value request, char *text, size_t size) {
  char method[32], url[256];
  addon_text(env, field_of(env, request, "method"), method, sizeof method);
  addon_text(env, field_of(env, request, "url"), url, sizeof url);
  url[strcspn(url, "?#")] = '\0';
  const char *host = *url == '/' ? NULL : strstr(url, "://");
  snprintf(text, size, "%s %s", method, host ? strchrnul(host + 3, '/') : url);
}

void request_in_words(napi_env env, v8_isolate *isolate, napi_value marks, char *text,
                      size_t size) {
  napi_value request = v8_continuation_data(isolate);
  uint32_t count = 0;
  if (napi_get_array_length(env, marks, &count) != napi_ok)
    request = from_storage(env, request, marks);
  else if (!is_object(env, request))
    request = from_callbacks(env, isolate, marks, count);
  bool is_over = true;
  if (is_object(env, request)) napi_get_value_bool(env, field_of(env, request, "isOver"), &is_over);
  *text = '\0';
  if (!is_over) describe(env, request, text, size);
}
