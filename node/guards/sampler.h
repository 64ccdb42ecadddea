/* Tells the watchdog what JavaScript is running. It does nothing until it is asked. */
#ifndef NODE_SAMPLER_H
#define NODE_SAMPLER_H

#include <rondo.h>
#include <stdatomic.h>

#include "shared/v8_stack.h"

typedef struct sampler {
  napi_env env;
  rondo_loop *loop;
  v8_isolate *isolate; /* NULL if there are no samples to be had */
  atomic_bool asked;
  double execution_id; /* at the last sample */
  bool marker_waits, marker_ran;
} sampler;

/* Each on the thread of `env`, which has one sampler at most. */
void sampler_open(sampler *sampler, napi_env env, rondo_loop *loop);
void sampler_close(void);

/* As `sample` of rondo_engine. */
void sampler_ask(sampler *sampler, bool at_once);

#endif
