/* What one look at JavaScript's stack tells the watchdog. */
#ifndef NODE_STACK_READING_H
#define NODE_STACK_READING_H

#include <stdbool.h>

#include "shared/v8_stack.h"

typedef struct stack_reading {
  char stack[4096];   /* as in frames.h, in the code that V8 runs */
  char callback[128]; /* the program's outermost function; "" if only Node's code is running */
  bool in_queues, in_timers; /* what has called that function */
  bool loads_modules;
} stack_reading;

/* `entry` is the path of the main script, or "". With `after_native`, a call of native code has
 * just returned, and the stack is made to end at that call. It needs a handle scope. */
void stack_read(stack_reading *reading, napi_env env, v8_isolate *isolate, const char *entry,
                bool after_native);

#endif
