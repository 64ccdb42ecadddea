/* The watchdog's thread asks V8 to interrupt JavaScript. V8 calls on_interrupt on JavaScript's own
 * thread, at the next function call or loop iteration, and there the stack is read and handed to
 * the watchdog. No JavaScript may run meanwhile. An answer that is late, though the thread was
 * neither collecting nor waiting for a CPU, has been held up by native code.
 *
 * The watchdog's thread uses only the sampler's first fields, which never change, and its atomics.
 * `asked` keeps a second interrupt from being queued. All else belongs to JavaScript's thread. */
#include "sampler.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <rondo/private/guards.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "request.h"
#include "v8_hooks.h"

#define LATE (10 * RONDO_MILLISECOND)

/* Once may be a wait for a lock. */
enum { TIMES_ASLEEP_IF_LATE = 2 };

/* V8 cannot take back an interrupt or a microtask, so those find their sampler through this. */
static _Thread_local sampler *here;

static rondo_time cpu_time(const sampler *sampler) {
  struct timespec time = {0};
  clock_gettime(sampler->cpu_clock, &time);
  return (rondo_time)time.tv_sec * RONDO_SECOND + (rondo_time)time.tv_nsec;
}

static bool is_asleep(const sampler *sampler) {
  char text[128] = "";
  snprintf(text, sizeof text, "/proc/self/task/%d/stat", sampler->thread);
  int fd = open(text, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  const char *name_end = read(fd, text, 64) > 0 ? strrchr(text, ')') : NULL;
  close(fd);
  return name_end && (name_end[2] == 'S' || name_end[2] == 'D');
}

static void start_waiting(sampler *sampler) {
  sampler->cpu_when_asked = cpu_time(sampler);
  sampler->times_asleep = 0;
}

static bool is_late(const sampler *sampler) {
  return sampler->times_asleep >= TIMES_ASLEEP_IF_LATE ||
         cpu_time(sampler) >= sampler->cpu_when_asked + LATE;
}

static void on_marker(void *unused) {
  (void)unused;
  if (here) here->marker_waits = false, here->marker_ran = true;
}

/* No hook is needed to see the queues move. Each tick has an id of its own, and a microtask that
 * does nothing has run if V8 has got to the end of those that were before it. */
static rondo_stall_cause progress_of(sampler *sampler) {
  const stack_reading *it = &sampler->reading;
  double id = v8_execution_id(sampler->isolate);
  bool has_new_id = id != sampler->execution_id, marker_ran = sampler->marker_ran;
  sampler->execution_id = id;
  sampler->marker_ran = false;
  if (!sampler->marker_waits) v8_queue_microtask(sampler->isolate, on_marker);
  sampler->marker_waits = true;
  if (has_new_id && it->in_timers && !it->in_queues) return RONDO_STALL_BATCH;
  if (marker_ran) return RONDO_STALL_PROMISES;
  if (has_new_id && it->in_queues) return RONDO_STALL_TICKS;
  return RONDO_STALL_CALLBACK;
}

static void take_sample(sampler *sampler, bool in_interrupt) {
  napi_env env = sampler->env;
  napi_handle_scope scope = NULL;
  if (!sampler->isolate || napi_open_handle_scope(env, &scope) != napi_ok) return;
  const stack_reading *it = &sampler->reading;
  bool after_native = in_interrupt && is_late(sampler);
  char request[300] = "";
  napi_value marks = NULL;
  stack_read(&sampler->reading, env, sampler->isolate, sampler->entry, after_native);
  if (sampler->request_marks && !napi_get_reference_value(env, sampler->request_marks, &marks))
    request_in_words(env, sampler->isolate, marks, request, sizeof request);
  napi_close_handle_scope(env, scope);
  rondo_sample sample = {.size = sizeof sample, .stack = it->stack, .request = request};
  if (*it->callback) sample.callback = it->callback;
  if (in_interrupt) sample.progress = progress_of(sampler);
  if (after_native || !in_interrupt) sample.flags |= RONDO_SAMPLE_NATIVE;
  if (it->loads_modules) sample.flags |= RONDO_SAMPLE_LOADING;
  /* An interrupt that is still to come is not late on account of this call. */
  start_waiting(sampler);
  if (in_interrupt) sampler->asked = false;
  rondo_watchdog_sample(sampler->loop, &sample);
}

static void on_interrupt(v8_isolate *isolate, void *unused) {
  (void)isolate, (void)unused;
  if (here) take_sample(here, true);
}

void sampler_ask(sampler *sampler, bool at_once) {
  if (at_once) {
    take_sample(sampler, false);
  } else if (sampler->asked) {
    if (sampler->times_asleep < TIMES_ASLEEP_IF_LATE && is_asleep(sampler)) sampler->times_asleep++;
  } else if (sampler->isolate) {
    start_waiting(sampler);
    sampler->asked = true;
    v8_interrupt(sampler->isolate, on_interrupt);
  }
}

static void on_collection_begin(v8_isolate *isolate, int type, int flags, void *unused) {
  (void)isolate, (void)unused;
  if (!here) return;
  rondo_collection kind =
      type == V8_FULL_COLLECTION ? RONDO_COLLECTION_FULL : RONDO_COLLECTION_YOUNG;
  rondo_collection_begin(here->loop, flags & V8_COLLECTION_FORCED ? RONDO_COLLECTION_FORCED : kind);
  here->cpu_before_collection = cpu_time(here);
}

static void on_collection_end(v8_isolate *isolate, int type, int flags, void *unused) {
  (void)isolate, (void)type, (void)flags, (void)unused;
  if (!here) return;
  if (here->asked) {
    here->cpu_when_asked += cpu_time(here) - here->cpu_before_collection;
    here->times_asleep = 0; /* It has waited for V8's helpers. */
  }
  rondo_collection_end(here->loop);
}

void sampler_watch_collections(sampler *sampler) {
  if (sampler->isolate)
    v8_watch_collections(sampler->isolate, on_collection_begin, on_collection_end);
}

void sampler_open(sampler *sampler, napi_env env, rondo_loop *loop) {
  assert(!here);
  sampler->env = env;
  sampler->loop = loop;
  sampler->isolate = v8_current_isolate();
  sampler->thread = gettid();
  pthread_getcpuclockid(pthread_self(), &sampler->cpu_clock);
  here = sampler;
}

sampler *sampler_here(void) { return here; }

void sampler_close(void) {
  if (here->request_marks) napi_delete_reference(here->env, here->request_marks);
  here = NULL;
}
