#include "events.h"

#include <stdlib.h>
#include <unistd.h>

#include "fields.h"
#include "growth.h"

static const item *at(const event_maker *maker, uint32_t index) {
  return &maker->track.items[index];
}

static json_t *microseconds(rondo_time time) { return json_real((double)time / 1000); }

/* A NULL value is left out. */
static void put(json_t *object, const char *key, json_t *value) {
  json_object_set_new_nocheck(object, key, value);
}

static void put_text(json_t *object, const char *key, const char *text) {
  put(object, key, json_string_nocheck(text));
}

static void put_id(json_t *object, const char *key, const item *of) {
  if (of->number) put(object, key, json_integer(of->number));
}

static void put_flag(json_t *object, const char *key, bool flag) {
  if (flag) put(object, key, json_true());
}

static json_t *event(const event_maker *maker, json_t *name, const char *category, const char *type,
                     rondo_time time) {
  json_t *made = json_object();
  put(made, "name", name);
  put_text(made, "cat", category);
  put_text(made, "ph", type);
  put(made, "ts", microseconds(time - maker->zero));
  put(made, "pid", json_integer(maker->pid));
  put(made, "tid", json_integer(maker->tid));
  return made;
}

static void deliver(const event_maker *maker, json_t *made) {
  sinks_event(maker->sinks, made);
  json_decref(made);
}

static void send_item(const event_maker *maker, const item *it, json_t *name, const char *category,
                      json_t *args) {
  bool lasts = it->type <= ITEM_CALLBACK;
  json_t *made = event(maker, name, category, lasts ? "X" : "i", it->begin);
  put(made, lasts ? "dur" : "s", lasts ? microseconds(it->end - it->begin) : json_string("t"));
  put(made, "args", args);
  deliver(maker, made);
}

static const char *queue_name(unsigned queue) {
  if (queue == RONDO_QUEUE_TICK) return "tick";
  if (queue == RONDO_QUEUE_MICROTASK) return "microtask";
  if (queue == RONDO_QUEUE_PROMISE) return "promise";
  return queue == RONDO_PHASE_NONE ? NULL : rondo_phase_name((rondo_phase)queue);
}

static json_t *kind_of(event_maker *maker, const item *it) {
  if (it->record && it->record->type == RONDO_RECORD_ERROR) return json_string("error");
  if (it->of_loop) return json_string(rondo_kind_name((rondo_kind)it->kind));
  json_t *kind = texts_name(&maker->texts, it->kind);
  return kind ? json_incref(kind) : json_string(it->phase == RONDO_PHASE_NONE ? "main" : "other");
}

/* The program's own function may be anonymous. Whatever else has no name goes by its kind. */
static json_t *name_of(event_maker *maker, const item *it) {
  json_t *name = texts_name(&maker->texts, it->name);
  if (json_string_length(name)) return json_incref(name);
  bool is_handle = it->type == ITEM_SCHEDULE && it->repeats && it->queue == RONDO_PHASE_POLL;
  bool is_function = !it->of_loop && !it->internal && it->kind && !is_handle;
  return is_function ? json_string("(anonymous)") : kind_of(maker, it);
}

static bool is_internal(const event_maker *maker, const item *it) {
  return it->internal || (it->of_loop && texts_is_rondo(&maker->texts, it->name));
}

static void put_origin(event_maker *maker, json_t *args, const item *schedule) {
  put(args, "event", json_incref(texts_name(&maker->texts, schedule->record->event)));
  texts_put_place(&maker->texts, args, schedule->record->place);
  put_id(args, "parent", at(maker, schedule->parent));
}

static void send_phase(const event_maker *maker, const item *it) {
  json_t *args = json_object();
  put(args, "turn", json_integer(it->turn));
  send_item(maker, it, json_string(rondo_phase_name(it->phase)), "phase", args);
}

static void send_wait(const event_maker *maker, const item *it) {
  json_t *args = json_object();
  bool limited = it->record->value != RONDO_NEVER;
  put(args, "turn", json_integer(it->turn));
  put_text(args, "why", limited ? "timer" : "io");
  if (limited) put(args, "timeout", microseconds(it->record->value));
  if (!it->unfinished) put_text(args, "woke", it->found_io ? "io" : "timer");
  send_item(maker, it, json_string("wait"), "wait", args);
}

static void send_flow(const event_maker *maker, const item *callback, const item *schedule) {
  json_t *start = event(maker, json_string("scheduled"), "flow", "s", schedule->begin);
  json_t *finish = event(maker, json_string("scheduled"), "flow", "f", callback->begin);
  put_id(start, "id", callback);
  put_id(finish, "id", callback);
  put_text(finish, "bp", "e");
  deliver(maker, start);
  deliver(maker, finish);
}

static void put_request(const event_maker *maker, json_t *object, const char *key, const item *of) {
  if (of->request) put(object, key, json_integer(maker->earlier_requests + of->request));
}

static void put_await(event_maker *maker, json_t *args, const item *it) {
  const item *schedule = at(maker, it->schedule), *settler = at(maker, it->settler);
  if (schedule->queue != RONDO_QUEUE_PROMISE && !field_is(args, "kind", "await")) return;
  put(args, "awaited", microseconds(it->begin - schedule->begin));
  if (!settler->number) return;
  put(args, "waitedFor", kind_of(maker, settler));
  put(args, "peer", json_incref(texts_name(&maker->texts, at(maker, settler->resource)->peer)));
  put_id(args, "settledBy", settler);
}

static void send_callback(event_maker *maker, item *it) {
  it->number = ++maker->callbacks;
  json_t *args = json_object();
  put_id(args, "id", it);
  put(args, "turn", json_integer(it->turn));
  put_text(args, "phase", rondo_phase_name(it->phase));
  if (it->queue >= RONDO_QUEUE_TICK)
    put_text(args, "queue", it->queue == RONDO_QUEUE_TICK ? "tick" : "microtask");
  put(args, "kind", kind_of(maker, it));
  const item *schedule = at(maker, it->schedule);
  if (schedule->number) {
    put_id(args, "schedule", schedule);
    put_origin(maker, args, schedule);
    put(args, "waited", microseconds(it->waited));
    put_await(maker, args, it);
  }
  put_request(maker, args, "request", it);
  bool internal = is_internal(maker, it);
  put_flag(args, "internal", internal);
  put_flag(args, "unfinished", it->unfinished);
  send_item(maker, it, name_of(maker, it), "callback", args);
  if (schedule->number && !internal && sinks_need(maker->sinks, NEEDS_FLOWS))
    send_flow(maker, it, schedule);
}

static void send_schedule(event_maker *maker, item *it) {
  it->number = ++maker->schedules;
  json_t *args = json_object();
  put_id(args, "id", it);
  put(args, "kind", kind_of(maker, it));
  put_text(args, "queue", queue_name(it->queue));
  put_origin(maker, args, it);
  if (it->record->value) put(args, "delay", microseconds(it->record->value));
  put_flag(args, "repeats", it->repeats);
  put_flag(args, "internal", is_internal(maker, it));
  send_item(maker, it, name_of(maker, it), "schedule", args);
}

static void send_change(const event_maker *maker, const item *it, const char *change) {
  if (!at(maker, it->schedule)->number) return;
  json_t *args = json_object();
  put_id(args, "schedule", at(maker, it->schedule));
  send_item(maker, it, json_string(change), change, args);
}

/* How many bytes at the end are the start of a UTF-8 character. */
static size_t unfinished_size(const char *bytes, size_t size) {
  for (size_t back = 1; back <= size && back < 4; back++) {
    unsigned char byte = (unsigned char)bytes[size - back];
    if (byte < 0x80) break;
    if (byte >= 0xc0) return back < (byte < 0xe0 ? 2U : byte < 0xf0 ? 3U : 4U) ? back : 0;
  }
  return 0;
}

/* A character that is written in pieces goes with the write that completes it. */
static json_t *output_text(event_maker *maker, const item *it) {
  __auto_type held = &maker->held[it->record->id == STDERR_FILENO];
  size_t size = held->size, capacity = 0;
  char *bytes = memcpy(grown(NULL, &capacity, size, 1), held->bytes, size);
  const rondo_record *record = it->record;
  for (uint32_t left = it->count; left; record = recording_next(maker->track.recording, record)) {
    if (record->type != RONDO_RECORD_OUTPUT) continue;
    bytes = grown(bytes, &capacity, size + record->value, 1);
    memcpy(bytes + size, record_bytes(record), record->value);
    size += record->value;
    left--;
  }
  held->size = it->goes_on ? unfinished_size(bytes, size) : 0;
  memcpy(held->bytes, bytes + size - held->size, held->size);
  json_t *text = text_from_bytes(bytes, size - held->size);
  free(bytes);
  return text;
}

static void send_output(event_maker *maker, const item *it) {
  json_t *args = json_object();
  put(args, "text", output_text(maker, it));
  put_id(args, "callback", at(maker, it->parent));
  texts_put_place(&maker->texts, args, it->record->place);
  const char *stream = it->record->id == STDERR_FILENO ? "stderr" : "stdout";
  send_item(maker, it, json_string(stream), "output", args);
}

static void send_error(event_maker *maker, const item *it) {
  json_t *args = json_object();
  put(args, "text", text_from_bytes(record_bytes(it->record), it->record->value));
  put_id(args, "callback", at(maker, it->parent));
  texts_put_place(&maker->texts, args, it->record->place);
  put_flag(args, "handled", it->record->id);
  send_item(maker, it, name_of(maker, it), "error", args);
}

static const char *text_of(event_maker *maker, uint32_t id) {
  const char *text = json_string_value(texts_name(&maker->texts, id));
  return text ? text : "";
}

static void send_unseen(event_maker *maker, const item *it) {
  json_t *args = json_object();
  put(args, "text",
      json_sprintf("The output of “%s” is not in the trace, except for what Node prints.",
                   text_of(maker, it->name)));
  put_id(args, "callback", at(maker, it->parent));
  send_item(maker, it, json_string("unseen output"), "note", args);
}

static json_t *describe_request(event_maker *maker, const request *it) {
  json_t *args = json_object();
  put_text(args, "method", text_of(maker, it->first->kind));
  put_text(args, "path", text_of(maker, it->first->name));
  if (it->status) put(args, "status", json_integer(it->status));
  put_id(args, "callback", at(maker, it->first->parent));
  put(args, "duration", microseconds(it->end - it->first->begin));
  put(args, "running", microseconds(it->running));
  put(args, "io", microseconds(it->io));
  put(args, "timers", microseconds(it->timers));
  put(args, "loop", microseconds(it->loop));
  put(args, "queued", microseconds(it->queued));
  return args;
}

/* Requests overlap, so each is a pair of asynchronous events. */
static void send_request(event_maker *maker, const item *it) {
  const request *of = &maker->track.requests[it->request - 1];
  json_t *name =
      json_sprintf("%s %s", text_of(maker, of->first->kind), text_of(maker, of->first->name));
  json_t *made = event(maker, name, "request", it == of->first ? "b" : "e", it->begin);
  put_request(maker, made, "id", it);
  put(made, "args", it == of->first ? describe_request(maker, of) : json_object());
  deliver(maker, made);
}

void events_send_exit(const event_maker *maker, json_t *exit) {
  json_t *made = event(maker, json_string("exit"), "exit", "i", maker->track.end);
  put_text(made, "s", "t");
  put(made, "args", exit);
  deliver(maker, made);
}

void events_send(event_maker *maker) {
  for (size_t i = 1; i < maker->track.count; i++) {
    item *it = &maker->track.items[i];
    if (it->hidden) continue;
    if (it->type == ITEM_PHASE && sinks_need(maker->sinks, NEEDS_PHASES)) send_phase(maker, it);
    if (it->type == ITEM_WAIT) send_wait(maker, it);
    if (it->type == ITEM_CALLBACK) send_callback(maker, it);
    if (it->type == ITEM_SCHEDULE) send_schedule(maker, it);
    if (it->type == ITEM_READY) send_change(maker, it, "ready");
    if (it->type == ITEM_CANCEL) send_change(maker, it, "cancel");
    if (it->type == ITEM_OUTPUT) send_output(maker, it);
    if (it->type == ITEM_RESTART) send_change(maker, it, "restart");
    if (it->type == ITEM_ERROR) send_error(maker, it);
    if (it->type == ITEM_UNSEEN) send_unseen(maker, it);
    if (it->type == ITEM_REQUEST || it->type == ITEM_RESPONSE) send_request(maker, it);
  }
  maker->earlier_requests += (uint32_t)maker->track.request_count;
}
