#include "stack_reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frames.h"
#include "last_call.h"
#include "values.h"

/* Of a package's frames in a row, the stack keeps these innermost ones and the outermost. */
enum { PACKAGE_FRAMES = 3 };

typedef struct reader {
  stack_reading *reading;
  napi_env env;
  const char *entry;
  bool after_native; /* and its caller has yet to be found */
  int frames, program_frames, package_run;
  size_t last_start; /* in the stack, of its last line */
  char last_function[128];
  position last; /* the program's outermost frame so far */
  bool has_project, begins_in_package;
  bool met_loader;   /* the innermost frame of a loader has been read */
  bool may_be_entry; /* that loader runs the outermost of the program's frames so far */
  bool in_loader;    /* outside the program's frames */
} reader;

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static char16_t *copy_source(napi_env env, napi_value script, source_text *source) {
  size_t length = 0;
  if (!script || napi_get_value_string_utf16(env, script, NULL, 0, &length) != napi_ok) return NULL;
  char16_t *units = calloc(length + 1, sizeof *units);
  if (units) napi_get_value_string_utf16(env, script, units, length + 1, NULL);
  *source = (source_text){units, length};
  return units;
}

/* Moves `at` back to the native call. False for a function that has only begun since. */
static bool step_back(reader *it, const js_frame *frame, position *at) {
  source_text source = {0};
  char16_t *units = copy_source(it->env, frame->source, &source);
  bool is_innermost = it->frames == 1;
  stop_point point = units && is_innermost ? stop_point_at(source, at->line, at->column) : AT_CALL;
  bool has_moved_on = units && (point == AT_LOOP || point == AT_QUICK_CALL || !is_innermost);
  call_site call;
  if (has_moved_on && owner_of_file(at->file) != OF_NODE &&
      last_call_before(source, at->line, at->column, &call)) {
    snprintf(it->reading->stack, sizeof it->reading->stack, "%s (native, inferred)\n", call.name);
    at->line = call.line;
    at->column = call.column;
  }
  free(units);
  it->after_native = point == AT_FUNCTION;
  return point != AT_FUNCTION;
}

/* `node app` runs app.js. */
static bool is_entry(const reader *it) {
  size_t length = strlen(it->entry);
  return length && starts_with(it->last.file, it->entry) &&
         (!it->last.file[length] || it->last.file[length] == '.');
}

/* Modules are being loaded, unless the loader has called the main script and its own code runs. */
static void read_loader(reader *it) {
  if (it->met_loader) return;
  it->met_loader = true;
  bool runs_own_code = it->program_frames && !it->begins_in_package;
  it->reading->loads_modules = !runs_own_code || !is_entry(it);
  it->may_be_entry = runs_own_code;
}

static void read_node_frame(reader *it, const js_frame *frame, const position *at) {
  stack_reading *reading = it->reading;
  bool in_queues = strstr(frame->file, "/task_queues") != NULL;
  reading->in_queues |= in_queues && strcmp(frame->function, "nextTick") != 0;
  reading->in_timers |= starts_with(frame->function, "processTimers") ||
                        starts_with(frame->function, "processImmediate");
  if (starts_with(frame->file, "node:internal/modules/") ||
      starts_with(frame->file, "node:internal/bootstrap/"))
    read_loader(it);
  if (it->may_be_entry && strcmp(frame->function, "executeUserEntryPoint") == 0)
    reading->loads_modules = false;
  it->in_loader |= it->met_loader || starts_with(frame->file, "node:internal/main/");
  if (it->program_frames) return;
  /* The stack keeps the one function of Node's that the program has called. */
  *reading->stack = '\0';
  frames_add(reading->stack, sizeof reading->stack, frame->function, at);
}

static void add_to_stack(reader *it, const js_frame *frame, const position *at, bool of_package) {
  char *stack = it->reading->stack;
  bool recurs = *frame->function && strcmp(frame->function, it->last_function) == 0 &&
                strcmp(at->file, it->last.file) == 0;
  if (recurs) return;
  it->package_run = of_package ? it->package_run + 1 : 0;
  if (it->package_run > PACKAGE_FRAMES + 1) stack[it->last_start] = '\0';
  it->last_start = strlen(stack);
  frames_add(stack, sizeof it->reading->stack, frame->function, at);
}

static void read_program_frame(reader *it, const js_frame *frame, const position *at) {
  stack_reading *reading = it->reading;
  bool of_package = owner_of_file(at->file) == OF_PACKAGE;
  if (frame->map_url && !source_map_is_noted(at->file)) {
    char *url = text_copy(it->env, frame->map_url);
    if (url) source_map_note(at->file, url);
  }
  add_to_stack(it, frame, at, of_package);
  if (!it->program_frames++) it->begins_in_package = of_package;
  if (!of_package || !it->has_project)
    memcpy(reading->callback, frame->function, sizeof reading->callback);
  it->has_project |= !of_package;
  memcpy(it->last_function, frame->function, sizeof it->last_function);
  it->last = *at;
  reading->in_queues = reading->in_timers = it->in_loader = it->may_be_entry = false;
  /* The loaders within the bundles of esbuild and webpack. */
  if (!it->met_loader &&
      (strcmp(frame->function, "__require") == 0 || strcmp(frame->function, "__init") == 0 ||
       strcmp(frame->function, "__webpack_require__") == 0))
    it->met_loader = reading->loads_modules = true;
}

static void read_frame(void *context, const js_frame *frame) {
  reader *it = context;
  position at = {.line = frame->line, .column = frame->column};
  snprintf(at.file, sizeof at.file, "%s", *frame->file ? frame->file : "<eval>");
  url_to_path(at.file);
  it->frames++;
  if (it->after_native && !step_back(it, frame, &at)) return;
  (owner_of_file(at.file) == OF_NODE ? read_node_frame : read_program_frame)(it, frame, &at);
}

void stack_read(stack_reading *reading, napi_env env, v8_isolate *isolate, const char *entry,
                bool after_native) {
  *reading = (stack_reading){0};
  reader it = {.reading = reading, .env = env, .entry = entry, .after_native = after_native};
  v8_walk_stack(env, isolate, V8_DEEPEST, read_frame, &it);
  if (it.program_frames && !*reading->callback)
    snprintf(reading->callback, sizeof reading->callback,
             it.in_loader ? "(top level)" : "(anonymous)");
}
