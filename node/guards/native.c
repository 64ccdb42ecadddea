/* Makes JavaScript the engine of its loop, so that the guards can ask it. */
#include "addon.h"

#include <limits.h>
#include <rondo/private/guards.h>
#include <rondo/private/tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frames.h"
#include "sampler.h"
#include "v8_hooks.h"
#include "values.h"

typedef struct engine {
  sampler sampler;
  napi_ref lister; /* gives [{kind, what, where}], or is NULL */
} engine;

static void on_sample(void *context, bool at_once) {
  sampler_ask(&((engine *)context)->sampler, at_once);
}

static void visit_item(napi_env env, napi_value item, rondo_reason_fn visit, void *context) {
  char name[16], what[128], where[PATH_MAX];
  addon_text(env, field_of(env, item, "kind"), name, sizeof name);
  addon_text(env, field_of(env, item, "what"), what, sizeof what);
  addon_text(env, field_of(env, item, "where"), where, sizeof where);
  rondo_kind kind = RONDO_KIND_WAKEUP;
  while (kind && strcmp(name, rondo_kind_name(kind)) != 0) kind--;
  visit(context, &(rondo_reason){sizeof(rondo_reason), kind, what, where});
}

/* A plain call, after which Node runs no ticks. */
static void on_list(void *context, rondo_reason_fn visit, void *visit_context) {
  const engine *engine = context;
  napi_env env = engine->sampler.env;
  napi_handle_scope scope = NULL;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  napi_value lister = NULL, items = NULL, item = NULL;
  uint32_t count = 0;
  napi_get_reference_value(env, engine->lister, &lister);
  if (napi_call_function(env, lister, lister, 0, NULL, &items) == napi_ok)
    napi_get_array_length(env, items, &count);
  for (uint32_t i = 0; i < count && napi_get_element(env, items, i, &item) == napi_ok; i++)
    visit_item(env, item, visit, visit_context);
  napi_close_handle_scope(env, scope);
}

static void on_cleanup(void *context) {
  engine *engine = context;
  rondo_set_engine(engine->sampler.loop, NULL);
  sampler_close();
  if (engine->lister) napi_delete_reference(engine->sampler.env, engine->lister);
  free(engine);
}

/* (name or undefined, lister or undefined) */
static napi_value become_engine(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  rondo_loop *loop = addon_arguments(env, info, 2, arguments);
  engine *engine = calloc(1, sizeof *engine);
  if (!engine) return NULL;
  char name[64];
  napi_valuetype type = napi_undefined;
  napi_typeof(env, arguments[1], &type);
  if (type == napi_function) napi_create_reference(env, arguments[1], 1, &engine->lister);
  sampler_open(&engine->sampler, env, loop);
  napi_add_env_cleanup_hook(env, on_cleanup, engine);
  rondo_set_engine(loop, &(rondo_engine){.size = sizeof(rondo_engine),
                                         .name = addon_text(env, arguments[0], name, sizeof name),
                                         .context = engine,
                                         .sample = on_sample,
                                         .locate = frames_locate,
                                         .list = engine->lister ? on_list : NULL});
  return NULL;
}

/* (the main script or undefined), after becomeEngine */
static napi_value watch(napi_env env, napi_callback_info info) {
  napi_value script = NULL;
  addon_arguments(env, info, 1, &script);
  sampler *sampler = sampler_here();
  char path[PATH_MAX];
  if (!sampler) return NULL;
  /* Node's name for a module has no symbolic link in it. */
  if (addon_text(env, script, sampler->entry, sizeof sampler->entry) &&
      realpath(sampler->entry, path))
    snprintf(sampler->entry, sizeof sampler->entry, "%.*s", (int)sizeof sampler->entry - 1, path);
  sampler_watch_collections(sampler);
  return NULL;
}

/* (the marks of request.h), after becomeEngine */
static napi_value follow_requests(napi_env env, napi_callback_info info) {
  napi_value marks = NULL;
  addon_arguments(env, info, 1, &marks);
  if (sampler_here()) napi_create_reference(env, marks, 1, &sampler_here()->request_marks);
  return NULL;
}

/* (value) */
static napi_value set_continuation_data(napi_env env, napi_callback_info info) {
  napi_value value = NULL;
  addon_arguments(env, info, 1, &value);
  const sampler *sampler = sampler_here();
  if (sampler && sampler->isolate) v8_set_continuation_data(sampler->isolate, value);
  return NULL;
}

/* (name, text) */
static napi_value record_error(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  rondo_loop *loop = addon_arguments(env, info, 2, arguments);
  char name[32], text[4096];
  addon_text(env, arguments[0], name, sizeof name);
  addon_text(env, arguments[1], text, sizeof text);
  rondo_recorder_error(loop, name, text);
  return NULL;
}

static napi_value save_crash(napi_env env, napi_callback_info info) {
  (void)env, (void)info;
  rondo_recorder_crash();
  return NULL;
}

/* (place or undefined) */
static napi_value set_next_place(napi_env env, napi_callback_info info) {
  napi_value text = NULL;
  rondo_loop *loop = addon_arguments(env, info, 1, &text);
  char place[PATH_MAX];
  rondo_set_next_place(loop, addon_text(env, text, place, sizeof place));
  return NULL;
}

/* (guard, words, fields), as of rondo_report */
static napi_value report(napi_env env, napi_callback_info info) {
  napi_value arguments[3];
  rondo_loop *loop = addon_arguments(env, info, 3, arguments);
  char *guard = text_copy(env, arguments[0]), *words = text_copy(env, arguments[1]),
       *fields = text_copy(env, arguments[2]);
  if (guard && words && fields) rondo_report(loop, guard, words, fields);
  free(guard);
  free(words);
  free(fields);
  return NULL;
}

/* () => the count of turns */
static napi_value turn(napi_env env, napi_callback_info info) {
  rondo_metrics metrics = {.size = offsetof(rondo_metrics, events)};
  rondo_loop_metrics(addon_arguments(env, info, 0, NULL), &metrics);
  return addon_from_number(env, (double)metrics.turns);
}

const addon_function guard_functions[] = {
    {"becomeEngine", become_engine},
    {"followRequests", follow_requests},
    {"recordError", record_error},
    {"saveCrash", save_crash},
    {"setContinuationData", set_continuation_data},
    {"watch", watch},
    {"report", report},
    {"setNextPlace", set_next_place},
    {"turn", turn},
    {0},
};
