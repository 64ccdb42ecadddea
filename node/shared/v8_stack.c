#include "v8_stack.h"

#include <dlfcn.h>
#include <pthread.h>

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
  double (*execution_id)(v8_isolate *);
  int (*script_of)(napi_value function);
  void *(*stack)(v8_isolate *, int limit, int options);
  int (*frame_count)(void *stack);
  void *(*frame)(void *stack, v8_isolate *, uint32_t index);
  location (*location)(void *frame);
  napi_value (*file)(void *frame), (*function)(void *frame);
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
  v8.execution_id = find("_ZN4node29AsyncHooksGetExecutionAsyncIdEPN2v87IsolateE");
  v8.script_of = find("_ZNK2v88Function8ScriptIdEv");
  v8.stack = find("_ZN2v810StackTrace17CurrentStackTraceEPNS_7IsolateEiNS0_17StackTraceOptionsE");
  v8.frame_count = find("_ZNK2v810StackTrace13GetFrameCountEv");
  v8.frame = find("_ZNK2v810StackTrace8GetFrameEPNS_7IsolateEj");
  v8.location = find("_ZNK2v810StackFrame11GetLocationEv");
  v8.file = find("_ZNK2v810StackFrame13GetScriptNameEv");
  v8.function = find("_ZNK2v810StackFrame15GetFunctionNameEv");
}

static bool has_all(void) {
  static pthread_once_t found = PTHREAD_ONCE_INIT;
  pthread_once(&found, find_all);
  return !v8.lacks_one;
}

v8_isolate *v8_current_isolate(void) { return has_all() ? v8.current() : NULL; }

int v8_script_of(napi_value function) { return has_all() ? v8.script_of(function) : 0; }

void v8_interrupt(v8_isolate *isolate, void (*fn)(v8_isolate *, void *)) {
  v8.interrupt(isolate, fn, NULL);
}

void v8_queue_microtask(v8_isolate *isolate, void (*fn)(void *)) {
  v8.queue_microtask(isolate, fn, NULL);
}

double v8_execution_id(v8_isolate *isolate) { return v8.execution_id(isolate); }

void v8_walk_stack(napi_env env, v8_isolate *isolate, int limit,
                   void (*visit)(void *context, const js_frame *frame), void *context) {
  /* kOverview and kExposeFramesAcrossSecurityOrigins, which takes in those of vm's contexts. */
  enum { OPTIONS = 0xf | 1 << 8 };
  napi_handle_scope scope = NULL;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  void *stack = v8.stack(isolate, limit, OPTIONS);
  for (int i = 0; stack && i < v8.frame_count(stack); i++) {
    void *each = v8.frame(stack, isolate, (uint32_t)i);
    location at = v8.location(each);
    js_frame frame = {.line = at.line + 1, .column = at.column + 1};
    addon_text(env, v8.function(each), frame.function, sizeof frame.function);
    addon_text(env, v8.file(each), frame.file, sizeof frame.file);
    visit(context, &frame);
  }
  napi_close_handle_scope(env, scope);
}
