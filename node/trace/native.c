/* Lets the agent add to the loop's recording. */
#include "addon.h"

#include "stack_key.h"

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

/* Takes the depth from the draft's `result`, and leaves the key in its record's `value`. */
static napi_value trace_stack_key(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  shared->record.value = stack_key((size_t)shared->result);
  return NULL;
}

const addon_function trace_functions[] = {
    {"traceDraft", trace_draft},
    {"traceAdd", trace_add},
    {"traceAddBytes", trace_add_bytes},
    {"traceStackKey", trace_stack_key},
    {0},
};
