/* Reading JavaScript's values. Neither function runs JavaScript, unless the field has a getter. */
#ifndef NODE_VALUES_H
#define NODE_VALUES_H

#include <node_api.h>
#include <stdlib.h>

static inline napi_value field_of(napi_env env, napi_value object, const char *name) {
  napi_value value = NULL;
  napi_get_named_property(env, object, name, &value);
  return value;
}

/* For the caller to free. NULL for what is no string. */
static inline char *text_copy(napi_env env, napi_value value) {
  size_t length = 0;
  if (!value || napi_get_value_string_utf8(env, value, NULL, 0, &length) != napi_ok) return NULL;
  char *text = malloc(length + 1);
  if (text) napi_get_value_string_utf8(env, value, text, length + 1, NULL);
  return text;
}

#endif
