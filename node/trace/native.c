/* Lets the agent add to the loop's recording. */
#include "addon.h"

#include "shared/v8_stack.h"

/* The next record, which recorder.js fills in: converting arguments would cost more than
 * adding the record does. */
typedef struct draft {
  rondo_record record;
  int32_t result;
} draft;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the agent writes the record as words");

static _Thread_local draft *shared;

/* () => an ArrayBuffer of the draft, which the caller must keep */
static napi_value trace_draft(napi_env env, napi_callback_info info) {
  (void)info;
  napi_value buffer = NULL;
  napi_create_arraybuffer(env, sizeof *shared, (void **)&shared, &buffer);
  return buffer;
}

static void add(rondo_loop *loop, draft *from, const void *bytes) {
  from->result = (int32_t)rondo_trace_add(loop, &from->record, bytes);
}

static napi_value trace_add(napi_env env, napi_callback_info info) {
  void *loop = NULL;
  napi_get_cb_info(env, info, NULL, NULL, NULL, &loop);
  add(loop, shared, NULL);
  return NULL;
}

/* (buffer) */
static napi_value trace_add_bytes(napi_env env, napi_callback_info info) {
  napi_value buffer = NULL;
  rondo_loop *loop = addon_arguments(env, info, 1, &buffer);
  void *bytes = NULL;
  size_t size = 0;
  napi_get_buffer_info(env, buffer, &bytes, &size);
  shared->record.value = size;
  add(loop, shared, size ? bytes : "");
  return NULL;
}

/* (function) => the id of its script */
static napi_value trace_script_of(napi_env env, napi_callback_info info) {
  napi_value function = NULL, id = NULL;
  addon_arguments(env, info, 1, &function);
  napi_create_int32(env, v8_script_of(function), &id);
  return id;
}

const addon_function trace_functions[] = {
    {"traceDraft", trace_draft},
    {"traceAdd", trace_add},
    {"traceAddBytes", trace_add_bytes},
    {"traceScriptOf", trace_script_of},
    {0},
};
