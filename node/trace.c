/* Lets the agent add to the loop's recording. */
#include "trace.h"

/* The next record, as trace_recorder.js fills it in. Converting arguments would cost more than
 * adding the record does. */
typedef struct draft {
  uint32_t head; /* the type, the queue and the flags, a byte for each */
  uint32_t id, kind, name, event, place;
  double value;
  int32_t result;
} draft;

static _Thread_local draft *shared;

/* () => an ArrayBuffer of the draft, which the caller must keep */
static napi_value trace_draft(napi_env env, napi_callback_info info) {
  (void)info;
  napi_value buffer = NULL;
  napi_create_arraybuffer(env, sizeof *shared, (void **)&shared, &buffer);
  return buffer;
}

static inline void add(rondo_loop *loop, draft *from, const void *bytes) {
  rondo_record record = {.type = (uint8_t)from->head,
                         .queue = (uint8_t)(from->head >> 8),
                         .flags = (uint8_t)(from->head >> 16),
                         .id = from->id,
                         .kind = from->kind,
                         .name = from->name,
                         .event = from->event,
                         .place = from->place,
                         .value = (uint64_t)from->value};
  from->result = (int32_t)rondo_trace_add(loop, &record, bytes);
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
  shared->value = (double)size;
  add(loop, shared, size ? bytes : "");
  return NULL;
}

const addon_function trace_functions[] = {
    {"traceDraft", trace_draft},
    {"traceAdd", trace_add},
    {"traceAddBytes", trace_add_bytes},
    {0},
};
