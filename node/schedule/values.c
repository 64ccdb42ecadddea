/* What callers.js and its users need of the scheduler: the choices of values, and a call before
 * each poll. */
#include <rondo/private/tools.h>

#include "../shared/v8_stack.h"
#include "addon.h"

static napi_value has_values(napi_env env, napi_callback_info info) {
  (void)info;
  return addon_from_number(env, rondo_schedule_has_values());
}

static napi_value has_long_delays(napi_env env, napi_callback_info info) {
  (void)info;
  return addon_from_number(env, rondo_schedule_has_long_delays());
}

static napi_value chooses(napi_env env, napi_callback_info info) {
  return addon_from_number(env, rondo_schedule_chooses(addon_arguments(env, info, 0, NULL)));
}

/* (isDate) */
static napi_value read_clock(napi_env env, napi_callback_info info) {
  napi_value is_date = NULL;
  rondo_loop *loop = addon_arguments(env, info, 1, &is_date);
  rondo_schedule_read_clock(loop, addon_number(env, is_date) != 0);
  return NULL;
}

/* (stream) => what Math.random gives */
static napi_value draw_number(napi_env env, napi_callback_info info) {
  napi_value stream = NULL;
  rondo_loop *loop = addon_arguments(env, info, 1, &stream);
  uint64_t bits = 0;
  rondo_schedule_draw(loop, addon_number(env, stream) != 0, &bits, sizeof bits);
  return addon_from_number(env, (double)(bits >> 11) * 0x1p-53);
}

/* (stream, bytes) */
static napi_value draw_bytes(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  rondo_loop *loop = addon_arguments(env, info, 2, arguments);
  void *bytes = NULL;
  size_t size = 0;
  napi_get_buffer_info(env, arguments[1], &bytes, &size);
  rondo_schedule_draw(loop, addon_number(env, arguments[0]) != 0, bytes, size);
  return NULL;
}

static napi_value note_draw(napi_env env, napi_callback_info info) {
  rondo_schedule_note_draw(addon_arguments(env, info, 0, NULL));
  return NULL;
}

/* () => 1 if it has collected */
static napi_value collect(napi_env env, napi_callback_info info) {
  bool collects = rondo_schedule_collects(addon_arguments(env, info, 0, NULL));
  if (collects) v8_collect_garbage();
  return addon_from_number(env, collects);
}

static _Thread_local struct {
  napi_env env;
  napi_ref function;
} listener;

static napi_value from_time(napi_env env, rondo_time time) {
  return addon_from_number(env, (double)time / RONDO_MILLISECOND);
}

/* 0 stands for none. */
static rondo_time to_time(double milliseconds) {
  return milliseconds > 0 && milliseconds < 1e13 ? (rondo_time)(milliseconds * 1000) * 1000 : 0;
}

/* A plain call, after which no ticks or microtasks run. It fails in a worker that is being stopped.
 */
static void call_listener(const rondo_poll_facts *facts, rondo_engine_timers *timers) {
  napi_env env = listener.env;
  napi_handle_scope scope = NULL;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  napi_value function = NULL, result = NULL;
  napi_value arguments[] = {addon_from_number(env, facts->has_moved),
                            from_time(env, facts->delayed), from_time(env, facts->delayed_long)};
  napi_get_reference_value(env, listener.function, &function);
  double *told = NULL;
  if (napi_call_function(env, function, function, 3, arguments, &result) != napi_ok)
    napi_get_and_clear_last_exception(env, &result);
  else if (napi_get_typedarray_info(env, result, NULL, NULL, (void **)&told, NULL, NULL) == napi_ok)
    *timers = (rondo_engine_timers){to_time(told[0]), to_time(told[1]), to_time(told[2]),
                                    to_time(told[3]), to_time(told[4])};
  napi_close_handle_scope(env, scope);
}

static void forget_listener(void *loop) { rondo_schedule_before_poll(loop, NULL); }

/* ((hasMoved, delayed, delayedLong) => the fields of a rondo_engine_timers, or undefined) */
static napi_value before_poll(napi_env env, napi_callback_info info) {
  napi_value function = NULL;
  rondo_loop *loop = addon_arguments(env, info, 1, &function);
  if (napi_create_reference(env, function, 1, &listener.function) != napi_ok) return NULL;
  listener.env = env;
  rondo_schedule_before_poll(loop, call_listener);
  napi_add_env_cleanup_hook(env, forget_listener, loop);
  return NULL;
}

const addon_function value_functions[] = {
    {"scheduleHasValues", has_values},   {"scheduleHasLongDelays", has_long_delays},
    {"scheduleChooses", chooses},        {"scheduleReadClock", read_clock},
    {"scheduleDrawNumber", draw_number}, {"scheduleDrawBytes", draw_bytes},
    {"scheduleNoteDraw", note_draw},     {"scheduleCollect", collect},
    {"scheduleBeforePoll", before_poll}, {0},
};
