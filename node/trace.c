/* Lets the agent add to the loop's recording. */
#include "trace.h"

static uint32_t whole_number(napi_env env, napi_value value) {
  uint32_t number = 0;
  napi_get_value_uint32(env, value, &number);
  return number;
}

/* The first argument holds the type, the queue and the flags, a byte for each; the second the id.
 */
static rondo_record record_of(napi_env env, const napi_value *arguments) {
  uint32_t head = whole_number(env, arguments[0]);
  return (rondo_record){.type = (uint8_t)head,
                        .queue = (uint8_t)(head >> 8),
                        .flags = (uint8_t)(head >> 16),
                        .id = whole_number(env, arguments[1])};
}

static napi_value add(napi_env env, rondo_loop *loop, const rondo_record *record,
                      const void *bytes) {
  napi_value result = NULL;
  napi_create_int32(env, (int32_t)rondo_trace_add(loop, record, bytes), &result);
  return result;
}

/* (head, id) */
static napi_value trace_mark(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  rondo_loop *loop = addon_arguments(env, info, 2, arguments);
  rondo_record record = record_of(env, arguments);
  return add(env, loop, &record, NULL);
}

/* (head, id, kind, name, event, place, value) */
static napi_value trace_describe(napi_env env, napi_callback_info info) {
  napi_value arguments[7];
  rondo_loop *loop = addon_arguments(env, info, 7, arguments);
  rondo_record record = record_of(env, arguments);
  record.kind = whole_number(env, arguments[2]);
  record.name = whole_number(env, arguments[3]);
  record.event = whole_number(env, arguments[4]);
  record.place = whole_number(env, arguments[5]);
  record.value = (uint64_t)addon_number(env, arguments[6]);
  return add(env, loop, &record, NULL);
}

/* (head, id, name, place, buffer) */
static napi_value trace_bytes(napi_env env, napi_callback_info info) {
  napi_value arguments[5];
  rondo_loop *loop = addon_arguments(env, info, 5, arguments);
  rondo_record record = record_of(env, arguments);
  record.name = whole_number(env, arguments[2]);
  record.place = whole_number(env, arguments[3]);
  void *bytes = NULL;
  size_t size = 0;
  napi_get_buffer_info(env, arguments[4], &bytes, &size);
  record.value = size;
  return add(env, loop, &record, size ? bytes : "");
}

const addon_function trace_functions[] = {
    {"traceMark", trace_mark},
    {"traceDescribe", trace_describe},
    {"traceBytes", trace_bytes},
    {0},
};
