/* The few functions of V8 and Node that Node-API lacks and the agent needs. Node exports them
 * for addons, under the same names from 18 to 26. A worker with an inspector session could do this
 * too, but it would shift the program's thread ids, start with every process, and deoptimise. */
#ifndef NODE_V8_STACK_H
#define NODE_V8_STACK_H

#include <node_api.h>
#include <stdbool.h>

typedef struct v8_isolate v8_isolate;

/* The calling thread's, or NULL if this Node lacks one of the functions. */
v8_isolate *v8_current_isolate(void);

/* Any thread may call this. `fn` runs on the isolate's, at JavaScript's next call or turn of a
 * loop, and must run no JavaScript. */
void v8_interrupt(v8_isolate *isolate, void (*fn)(v8_isolate *, void *));

void v8_queue_microtask(v8_isolate *isolate, void (*fn)(void *));

/* A full collection of the calling thread's heap. */
void v8_collect_garbage(void);

/* As async_hooks.executionAsyncId. */
double v8_execution_id(v8_isolate *isolate);

typedef struct js_frame {
  char function[128], file[1024];
  int line, column;
  napi_value map_url; /* of the file's source map, or NULL */
  napi_value source;  /* the whole script's, or NULL */
} js_frame;

enum { V8_DEEPEST = 200 };

/* Gives up to `limit` frames to `visit`, the innermost first. It needs a handle scope. */
void v8_walk_stack(napi_env env, v8_isolate *isolate, int limit,
                   void (*visit)(void *context, const js_frame *frame), void *context);

#endif
