#include "v8_stack.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "addon.h"

/* A v8::Local is passed as the one pointer that it holds, which is also a napi_value and the `this`
 * of its methods. */
typedef struct location {
  int line, column; /* from 0 */
} location;

static struct {
  v8_isolate *(*current)(void);
  void (*interrupt)(v8_isolate *, void (*)(v8_isolate *, void *), void *);
  void (*queue_microtask)(v8_isolate *, void (*)(void *), void *);
  void (*collect)(v8_isolate *);
  double (*execution_id)(v8_isolate *);
  void *(*stack)(v8_isolate *, int limit, int options);
  int (*frame_count)(void *stack);
  void *(*frame)(void *stack, v8_isolate *, uint32_t index);
  location (*location)(void *frame);
  napi_value (*file)(void *frame), (*function)(void *frame), (*map_url)(void *frame);
  napi_value (*source)(void *frame);
  bool lacks_one;
} v8;

static void *find(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  if (!function) v8.lacks_one = true;
  return function;
}

static void find_all(void) {
  v8.current = find("_ZN2v87Isolate10GetCurrentEv");
  v8.interrupt = find("_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_");
  v8.queue_microtask = find("_ZN2v87Isolate16EnqueueMicrotaskEPFvPvES1_");
  v8.collect = find("_ZN2v87Isolate21LowMemoryNotificationEv");
  v8.execution_id = find("_ZN4node29AsyncHooksGetExecutionAsyncIdEPN2v87IsolateE");
  v8.stack = find("_ZN2v810StackTrace17CurrentStackTraceEPNS_7IsolateEiNS0_17StackTraceOptionsE");
  v8.frame_count = find("_ZNK2v810StackTrace13GetFrameCountEv");
  v8.frame = find("_ZNK2v810StackTrace8GetFrameEPNS_7IsolateEj");
  v8.location = find("_ZNK2v810StackFrame11GetLocationEv");
  v8.file = find("_ZNK2v810StackFrame13GetScriptNameEv");
  v8.function = find("_ZNK2v810StackFrame15GetFunctionNameEv");
  v8.map_url = find("_ZNK2v810StackFrame25GetScriptSourceMappingURLEv");
  v8.source = find("_ZNK2v810StackFrame15GetScriptSourceEv");
}

static bool has_all(void) {
  static pthread_once_t found = PTHREAD_ONCE_INIT;
  pthread_once(&found, find_all);
  return !v8.lacks_one;
}

v8_isolate *v8_current_isolate(void) { return has_all() ? v8.current() : NULL; }

void v8_interrupt(v8_isolate *isolate, void (*fn)(v8_isolate *, void *)) {
  v8.interrupt(isolate, fn, NULL);
}

void v8_queue_microtask(v8_isolate *isolate, void (*fn)(void *)) {
  v8.queue_microtask(isolate, fn, NULL);
}

void v8_collect_garbage(void) {
  if (has_all()) v8.collect(v8.current());
}

double v8_execution_id(v8_isolate *isolate) { return v8.execution_id(isolate); }

void v8_walk_stack(napi_env env, v8_isolate *isolate, int limit,
                   void (*visit)(void *context, const js_frame *frame), void *context) {
  /* kOverview and kExposeFramesAcrossSecurityOrigins, which takes in those of vm's contexts. */
  enum { OPTIONS = 0xf | 1 << 8 };
  void *stack = v8.stack(isolate, limit, OPTIONS);
  for (int i = 0; stack && i < v8.frame_count(stack); i++) {
    void *each = v8.frame(stack, isolate, (uint32_t)i);
    location at = v8.location(each);
    js_frame frame = {.line = at.line + 1, .column = at.column + 1, .map_url = v8.map_url(each)};
    frame.source = v8.source(each);
    addon_text(env, v8.function(each), frame.function, sizeof frame.function);
    addon_text(env, v8.file(each), frame.file, sizeof frame.file);
    visit(context, &frame);
  }
}

typedef struct url_search {
  char file[sizeof((js_frame *)0)->file];
  bool found;
  napi_value url;
} url_search;

static void match_file(void *context, const js_frame *frame) {
  url_search *search = context;
  if (search->found || strcmp(frame->file, search->file) != 0) return;
  search->found = true;
  search->url = frame->map_url;
}

/* (file) => the URL of its source map, '' if it has none, or undefined if it is not on the stack */
static napi_value source_map_url(napi_env env, napi_callback_info info) {
  napi_value file = NULL;
  addon_arguments(env, info, 1, &file);
  url_search search = {0};
  addon_text(env, file, search.file, sizeof search.file);
  if (has_all()) v8_walk_stack(env, v8.current(), V8_DEEPEST, match_file, &search);
  if (search.found && !search.url) napi_create_string_utf8(env, "", 0, &search.url);
  return search.url;
}

const addon_function shared_functions[] = {{"sourceMapUrl", source_map_url}, {0}};
