/* quickjs FILE.js: runs a script on the QuickJS engine with rondo as its event loop, in Node's
 * order.
 *
 * The engine keeps its own queue of promise jobs, and the checkpoint hook drains it. The script
 * gets console.log, timers, immediates, process.nextTick, queueMicrotask and
 * require('fs').readFile. */
#include <quickjs-libc.h>
#include <quickjs.h>
#include <rondo.h>
#include <stdlib.h>
#include <string.h>

static rondo_loop *loop;
static JSContext *engine;

/* rondo's contexts are plain numbers here. The callbacks themselves stay in a Map on this side,
 * where the collector sees them, and C calls back through the functions that this returns. */
static const char prelude[] =
    "(native, filename) => {\n"
    "  const callbacks = new Map(), rejections = new Map();\n"
    "  let lastKey = 0;\n"
    "  const keep = (callback) => (callbacks.set(++lastKey, callback), lastKey);\n"
    "  const once = (fn, args) => keep((key, ...results) => {\n"
    "    callbacks.delete(key);\n"
    "    fn(...args, ...results);\n"
    "  });\n"
    "  const start = (how, key, argument) => ({ key, id: native[how](key, argument) });\n"
    "  const clear = (timer) => callbacks.delete(timer?.key) && native.cancel(timer.id);\n"
    "  const readFile = (path, ...rest) => void start('read', once(rest.pop(), []), path);\n"
    "  Object.assign(globalThis, {\n"
    "    __filename: filename,\n"
    "    setTimeout: (fn, ms, ...args) => start('timeout', once(fn, args), ms),\n"
    "    setInterval: (fn, ms, ...args) => start('interval', keep(() => fn(...args)), ms),\n"
    "    setImmediate: (fn, ...args) => start('immediate', once(fn, args)),\n"
    "    clearTimeout: clear, clearInterval: clear, clearImmediate: clear,\n"
    "    queueMicrotask: (fn) => void Promise.resolve().then(() => void fn()),\n"
    "    process: { nextTick: (fn, ...args) => void start('tick', once(fn, args)) },\n"
    "    require(name) {\n"
    "      if (name === 'fs' || name === 'node:fs') return { readFile };\n"
    "      throw new Error(`no module '${name}' here; there is only 'fs'`);\n"
    "    },\n"
    "  });\n"
    "  return {\n"
    "    call: (key, ...results) => callbacks.get(key)(key, ...results),\n"
    "    track: (promise, reason, handled) =>\n"
    "      handled ? rejections.delete(promise) : rejections.set(promise, reason),\n"
    "    report() { for (const reason of rejections.values()) throw reason; },\n"
    "  };\n"
    "}";

static JSValue exports;
static bool ticks_waiting;

/* As in Node, an exception that nothing catches ends the process. */
static JSValue checked(JSValue value) {
  if (!JS_IsException(value)) return value;
  js_std_dump_error(engine);
  exit(1);
}

static void call_export(const char *name, int count, JSValue *arguments) {
  JSValue function = JS_GetPropertyStr(engine, exports, name);
  JS_FreeValue(engine, checked(JS_Call(engine, function, JS_UNDEFINED, count, arguments)));
  JS_FreeValue(engine, function);
}

static JSValue key_of(void *context) { return JS_NewInt64(engine, (intptr_t)context); }

static void on_callback(void *context) { call_export("call", 1, (JSValue[]){key_of(context)}); }

static void on_contents(void *context, int64_t size, char *data) {
  JSValue arguments[] = {key_of(context), JS_NULL, JS_UNDEFINED};
  if (size < 0) {
    arguments[1] = JS_NewError(engine);
    JS_SetPropertyStr(engine, arguments[1], "code",
                      JS_NewString(engine, strerrorname_np((int)-size)));
    JS_SetPropertyStr(engine, arguments[1], "message", JS_NewString(engine, strerror((int)-size)));
  } else {
    arguments[2] = checked(JS_NewStringLen(engine, data, (size_t)size));
  }
  free(data);
  call_export("call", 3, arguments);
  JS_FreeValue(engine, arguments[1]);
  JS_FreeValue(engine, arguments[2]);
}

static void on_rejection(JSContext *context, JSValue promise, JSValue reason, JS_BOOL handled,
                         void *opaque) {
  (void)opaque;
  call_export("track", 3, (JSValue[]){promise, reason, JS_NewBool(context, handled)});
}

/* The checkpoint hook. A rejection is unhandled only if no tick is left that could handle it. */
static void drain_jobs(void *runtime) {
  ticks_waiting = false;
  JSContext *failed;
  for (int ran; (ran = JS_ExecutePendingJob(runtime, &failed)) != 0;)
    if (ran < 0) checked(JS_EXCEPTION);
  if (!ticks_waiting) call_export("report", 0, NULL);
}

enum { TICK, IMMEDIATE, TIMEOUT, INTERVAL, READ, CANCEL, NATIVE_COUNT };
static const char *const native_names[] = {"tick",     "immediate", "timeout",
                                           "interval", "read",      "cancel"};

static rondo_id start_read(JSValue path, void *context) {
  const char *text = JS_ToCString(engine, path);
  rondo_id id = rondo_file_read_all(loop, text, on_contents, context);
  JS_FreeCString(engine, text);
  return id;
}

static rondo_id start(int how, void *context, JSValue argument) {
  int64_t delay = 0;
  if ((how == TIMEOUT || how == INTERVAL) && JS_ToInt64(engine, &delay, argument)) return -EINVAL;
  switch (how) {
    case TICK:
      ticks_waiting = true;
      return rondo_next_tick(loop, on_callback, context);
    case IMMEDIATE:
      return rondo_set_immediate(loop, on_callback, context);
    case TIMEOUT:
      return rondo_set_timeout(loop, delay, on_callback, context);
    case INTERVAL:
      return rondo_set_interval(loop, delay, on_callback, context);
    default:
      return start_read(argument, context);
  }
}

/* An id has more bits than a JavaScript number, so it travels as a BigInt. */
static JSValue native(JSContext *context, JSValue self, int count, JSValue *arguments, int how) {
  (void)self, (void)count;
  int64_t first;
  if (JS_ToInt64Ext(context, &first, arguments[0])) return JS_EXCEPTION;
  void *key = (void *)(intptr_t)first; /* NOLINT(performance-no-int-to-ptr) */
  rondo_id result = how == CANCEL ? rondo_cancel(loop, first) : start(how, key, arguments[1]);
  if (result < 0) return JS_ThrowInternalError(context, "%s", strerror((int)-result));
  return JS_NewBigInt64(context, result);
}

static JSValue evaluate(const char *source, size_t size, const char *name) {
  return checked(JS_Eval(engine, source, size, name, JS_EVAL_TYPE_GLOBAL));
}

static void install_globals(const char *filename) {
  js_std_add_helpers(engine, -1, NULL); /* console.log */
  JSValue arguments[] = {JS_NewObject(engine), JS_NewString(engine, filename)};
  for (int how = 0; how < NATIVE_COUNT; how++) {
    const char *name = native_names[how];
    JS_SetPropertyStr(engine, arguments[0], name,
                      JS_NewCFunctionMagic(engine, native, name, 2, JS_CFUNC_generic_magic, how));
  }
  JSValue setup = evaluate(prelude, sizeof prelude - 1, "<prelude>");
  exports = checked(JS_Call(engine, setup, JS_UNDEFINED, 2, arguments));
  JS_FreeValue(engine, setup);
  JS_FreeValue(engine, arguments[0]);
  JS_FreeValue(engine, arguments[1]);
}

static void run_main_code(const char *filename) {
  size_t size;
  char *source = (char *)js_load_file(engine, &size, filename);
  if (!source) {
    (void)fprintf(stderr, "quickjs: cannot read %s: %s\n", filename, strerror(errno));
    exit(1);
  }
  JS_FreeValue(engine, evaluate(source, size, filename));
  js_free(engine, source);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    (void)fprintf(stderr, "usage: quickjs FILE.js\n");
    return 2;
  }
  JSRuntime *runtime = JS_NewRuntime();
  engine = runtime ? JS_NewContext(runtime) : NULL;
  int error = engine ? rondo_loop_create(&loop, NULL) : -ENOMEM;
  if (error) {
    (void)fprintf(stderr, "quickjs: cannot start: %s\n", strerror(-error));
    return 1;
  }
  install_globals(argv[1]);
  JS_SetHostPromiseRejectionTracker(runtime, on_rejection, NULL);
  rondo_set_checkpoint_hook(loop, drain_jobs, runtime);

  run_main_code(argv[1]);
  rondo_run(loop);

  rondo_loop_destroy(loop);
  JS_FreeValue(engine, exports);
  JS_FreeContext(engine);
  JS_FreeRuntime(runtime);
  return 0;
}
