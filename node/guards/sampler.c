/* The watchdog's thread asks V8 to interrupt JavaScript. V8 calls on_interrupt on JavaScript's own
 * thread, at the next function call or loop iteration, and there the stack is read and handed to
 * the watchdog. No JavaScript may run meanwhile.
 *
 * The watchdog's thread uses only `isolate`, which never changes, and the atomic `asked`, which
 * keeps a second interrupt from being queued. All else belongs to JavaScript's thread. */
#include "sampler.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 200, SHOWN_FRAMES = 6 };

/* V8 cannot take back an interrupt or a microtask, so those find their sampler through this. */
static _Thread_local sampler *here;

typedef struct reading {
  char stack[2048], callback[128];
  char node_frame[1200]; /* the last of Node's own that came before any of the program's */
  int program_frames;
  bool in_queues, in_timers, in_loader; /* Node's frames outside the program's */
} reading;

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* An ES module goes by its URL. */
static void path_of(const char *file, char *path) {
  bool is_url = starts_with(file, "file:///");
  for (file += is_url ? strlen("file://") : 0; *file; file++) {
    bool escaped = is_url && *file == '%' && isxdigit(file[1]) && isxdigit(file[2]);
    *path++ = (char)(escaped ? strtol((char[]){file[1], file[2], 0}, NULL, 16) : *file);
    if (escaped) file += 2;
  }
  *path = '\0';
}

static void frame_in_words(const js_frame *frame, char *text, size_t size) {
  char path[sizeof frame->file];
  path_of(*frame->file ? frame->file : "<eval>", path);
  bool named = *frame->function;
  snprintf(text, size, "%s%s%s:%d:%d%s\n", frame->function, named ? " (" : "", path, frame->line,
           frame->column, named ? ")" : "");
}

static bool is_of_node(const js_frame *frame) {
  return starts_with(frame->file, "node:") || strstr(frame->file, "]-wrapper") ||
         strstr(frame->file, "/agent/guards/tick_limit.js");
}

static void read_node_frame(reading *it, const js_frame *frame) {
  bool in_queues = strstr(frame->file, "/task_queues") != NULL;
  bool queues_tick = in_queues && strcmp(frame->function, "nextTick") == 0;
  it->in_queues |= in_queues && !queues_tick;
  it->in_timers |= starts_with(frame->function, "processTimers") ||
                   starts_with(frame->function, "processImmediate");
  it->in_loader |= starts_with(frame->file, "node:internal/modules/") ||
                   starts_with(frame->file, "node:internal/main/");
  if (!it->program_frames) frame_in_words(frame, it->node_frame, sizeof it->node_frame);
}

/* Shown are the program's innermost frames, and the function of Node's that they have called. */
static void read_frame(void *context, const js_frame *frame) {
  reading *it = context;
  if (is_of_node(frame)) {
    read_node_frame(it, frame);
    return;
  }
  if (!it->program_frames) strcpy(it->stack, it->node_frame);
  size_t used = strlen(it->stack);
  if (it->program_frames++ < SHOWN_FRAMES)
    frame_in_words(frame, it->stack + used, sizeof it->stack - used);
  memcpy(it->callback, frame->function, sizeof it->callback);
  it->in_queues = it->in_timers = it->in_loader = false;
}

static void on_marker(void *unused) {
  (void)unused;
  if (here) here->marker_waits = false, here->marker_ran = true;
}

/* No hook is needed to see the queues move. Each tick has an id of its own, and a microtask that
 * does nothing has run if V8 has got to the end of those that were before it. */
static rondo_stall_cause progress_of(sampler *sampler, const reading *it) {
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

static void take_sample(sampler *sampler, bool with_progress) {
  reading it = {0};
  if (sampler->isolate) v8_walk_stack(sampler->env, sampler->isolate, DEEPEST, read_frame, &it);
  rondo_sample sample = {.size = sizeof sample,
                         .stack = it.program_frames ? it.stack : it.node_frame};
  if (with_progress) sample.progress = progress_of(sampler, &it);
  if (it.program_frames)
    sample.callback = *it.callback ? it.callback : it.in_loader ? "(top level)" : "(anonymous)";
  rondo_watchdog_sample(sampler->loop, &sample);
}

static void on_interrupt(v8_isolate *isolate, void *unused) {
  (void)isolate, (void)unused;
  if (!here) return;
  here->asked = false;
  take_sample(here, true);
}

void sampler_ask(sampler *sampler, bool at_once) {
  if (at_once)
    take_sample(sampler, false);
  else if (sampler->isolate && !atomic_exchange(&sampler->asked, true))
    v8_interrupt(sampler->isolate, on_interrupt);
}

void sampler_open(sampler *sampler, napi_env env, rondo_loop *loop) {
  *sampler = (struct sampler){.env = env, .loop = loop, .isolate = v8_current_isolate()};
  assert(!here);
  here = sampler;
}

void sampler_close(void) { here = NULL; }
