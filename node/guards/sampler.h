/* Tells the watchdog what JavaScript is running. It does nothing until it is asked. */
#ifndef NODE_SAMPLER_H
#define NODE_SAMPLER_H

#include <rondo.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "source_map.h"
#include "stack_reading.h"

typedef struct sampler {
  napi_env env;
  rondo_loop *loop;
  v8_isolate *isolate; /* NULL if there are no samples to be had */
  pid_t thread;
  clockid_t cpu_clock; /* that thread's */

  /* The watchdog's thread writes these too. They have one total order, and guard nothing else. */
  atomic_bool asked;
  _Atomic rondo_time cpu_when_asked; /* moved on by the time of each collection since */
  atomic_int times_asleep;           /* the thread was found waiting in the kernel since */

  char entry[sizeof((position *)0)->file]; /* the main script */
  napi_ref request_marks;                  /* see request.h; or NULL */
  rondo_time cpu_before_collection;
  double execution_id; /* at the last sample */
  bool marker_waits, marker_ran;
  stack_reading reading; /* not on the stack, which may be nearly full */
} sampler;

/* Each on the thread of `env`, which has one sampler at most. The sampler starts zeroed. */
void sampler_open(sampler *sampler, napi_env env, rondo_loop *loop);
void sampler_close(void);

/* The calling thread's, or NULL. */
sampler *sampler_here(void);

/* Tells the loop of each garbage collection from now on. */
void sampler_watch_collections(sampler *sampler);

/* As `sample` of rondo_engine. */
void sampler_ask(sampler *sampler, bool at_once);

#endif
