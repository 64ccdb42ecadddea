/* The agent's native part. It uses Node-API alone, so one binary serves every Node, and finds
 * rondo_* in the layer that the process has preloaded. */
#ifndef NODE_ADDON_H
#define NODE_ADDON_H

#include <node_api.h>
#include <rondo.h>

/* A function for JavaScript. A table of them ends with a zeroed row. */
typedef struct addon_function {
  const char *name;
  napi_callback call;
} addon_function;

extern const addon_function shared_functions[];

/* One table for each tool, in the native.c of its folder. */
extern const addon_function trace_functions[], guard_functions[], schedule_functions[],
    value_functions[], runner_functions[];

/* Fills `arguments`, with undefined for those that are missing. Gives the calling thread's loop. */
rondo_loop *addon_arguments(napi_env env, napi_callback_info info, size_t count,
                            napi_value *arguments);

/* 0 for what is no number. */
double addon_number(napi_env env, napi_value value);

napi_value addon_from_number(napi_env env, double number);

/* Copies a string, cut to fit. Gives NULL, and leaves "" in `text`, for what is no string. */
const char *addon_text(napi_env env, napi_value value, char *text, size_t size);

#endif
