/* Lets the agent tell the scheduler what only JavaScript knows. */
#include "addon.h"

#include <limits.h>
#include <rondo/private/tools.h>

static napi_value schedule_flags(napi_env env, napi_callback_info info) {
  return addon_from_number(env, rondo_schedule_flags(addon_arguments(env, info, 0, NULL)));
}

/* (kind, place) */
static napi_value schedule_place(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  rondo_loop *loop = addon_arguments(env, info, 2, arguments);
  char place[PATH_MAX];
  addon_text(env, arguments[1], place, sizeof place);
  rondo_schedule_place(loop, (rondo_kind)addon_number(env, arguments[0]), place);
  return NULL;
}

/* In milliseconds, as is the next one's argument. */
static napi_value schedule_clock(napi_env env, napi_callback_info info) {
  (void)info;
  rondo_time milliseconds = rondo_clock() / RONDO_MILLISECOND;
  return addon_from_number(env, (double)milliseconds);
}

static napi_value schedule_catch_up(napi_env env, napi_callback_info info) {
  napi_value until = NULL;
  addon_arguments(env, info, 1, &until);
  rondo_virtual_catch_up((rondo_time)addon_number(env, until) * RONDO_MILLISECOND);
  return NULL;
}

static napi_value schedule_yield(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  rondo_virtual_sleep(0, false);
  return NULL;
}

static napi_value schedule_expect(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  rondo_schedule_expect();
  return NULL;
}

const addon_function schedule_functions[] = {
    {"scheduleFlags", schedule_flags},
    {"schedulePlace", schedule_place},
    {"scheduleClock", schedule_clock},
    {"scheduleCatchUp", schedule_catch_up},
    {"scheduleYield", schedule_yield},
    {"scheduleExpect", schedule_expect},
    {0},
};
