#include "track.h"

#include <stdlib.h>
#include <unistd.h>

#include "causes.h"
#include "growth.h"

typedef struct reader {
  track track;
  size_t capacity;
  uint32_t *schedules; /* items, by id */
  size_t schedules_capacity;
  uint32_t *open; /* the items that have begun and not ended, the outermost first */
  size_t depth, open_capacity;
  uint32_t main;
  uint32_t last_output[2]; /* to stdout and to stderr */
  uint32_t turn;
  uint8_t phase;
  rondo_time now;
} reader;

static item *at(const reader *reader, uint32_t index) { return &reader->track.items[index]; }
static uint32_t top(const reader *reader) {
  return reader->depth ? reader->open[reader->depth - 1] : 0;
}

static uint32_t running(const reader *reader) {
  for (size_t depth = reader->depth; depth--;)
    if (at(reader, reader->open[depth])->type == ITEM_CALLBACK) return reader->open[depth];
  return 0;
}

static uint32_t add(reader *reader, item_type type, const rondo_record *record) {
  track *track = &reader->track;
  track->items = grown(track->items, &reader->capacity, track->count + 1, sizeof(item));
  item it = {.record = record, .begin = reader->now, .end = reader->now, .turn = reader->turn};
  it.type = (uint8_t)type;
  it.phase = reader->phase;
  if (type >= ITEM_SCHEDULE) it.parent = running(reader);
  if (record) {
    it.kind = record_kind(record);
    it.name = record_name(record);
    it.queue = record->queue;
    it.of_loop = record->flags & RONDO_RECORD_OF_LOOP;
    it.internal = record->flags & RONDO_RECORD_INTERNAL;
    it.repeats = record->flags & RONDO_RECORD_REPEATS;
  }
  track->items[track->count] = it;
  return (uint32_t)track->count++;
}

static uint32_t push(reader *reader, item_type type, const rondo_record *record) {
  reader->open = grown(reader->open, &reader->open_capacity, reader->depth + 1, sizeof(uint32_t));
  return reader->open[reader->depth++] = add(reader, type, record);
}

static void pop(reader *reader) { at(reader, reader->open[--reader->depth])->end = reader->now; }

/* Whether the innermost thing is a callback that the loop did not dispatch. */
static bool in_engine_callback(const reader *reader) {
  const item *innermost = at(reader, top(reader));
  return innermost->type == ITEM_CALLBACK && !innermost->of_loop;
}

static void end_engine_callback(reader *reader) {
  if (in_engine_callback(reader)) pop(reader);
}

/* An engine's callbacks take the place of the loop's, in which they run. */
static uint32_t begin_engine_callback(reader *reader, const rondo_record *record) {
  end_engine_callback(reader);
  item *outer = at(reader, top(reader));
  if (outer->type == ITEM_CALLBACK) outer->hidden = true;
  return push(reader, ITEM_CALLBACK, record);
}

static uint32_t find_schedule(const reader *reader, uint32_t id) {
  return id < reader->schedules_capacity ? reader->schedules[id] : 0;
}

static bool is_handle_kind(uint32_t kind) {
  return kind >= RONDO_KIND_HOOK && kind <= RONDO_KIND_ACCEPT && kind != RONDO_KIND_PROCESS;
}

static uint8_t usual_queue(uint32_t kind) {
  switch (kind) {
    case RONDO_KIND_TICK:
      return RONDO_QUEUE_TICK;
    case RONDO_KIND_MICROTASK:
    case RONDO_KIND_REJECTION:
      return RONDO_QUEUE_MICROTASK;
    case RONDO_KIND_TIMER:
      return RONDO_PHASE_TIMERS;
    case RONDO_KIND_IMMEDIATE:
      return RONDO_PHASE_CHECK;
    case RONDO_KIND_EXIT:
      return RONDO_PHASE_NONE;
    default:
      return RONDO_PHASE_POLL;
  }
}

/* Of these kinds the loop also records some that have no callback, or none yet. */
static bool may_never_run(uint32_t kind) {
  return kind == RONDO_KIND_CLOSE || kind == RONDO_KIND_REJECTION || kind == RONDO_KIND_WRITE ||
         kind == RONDO_KIND_SHUTDOWN || kind == RONDO_KIND_HOOK || kind == RONDO_KIND_MICROTASK;
}

static void on_schedule(reader *reader, const rondo_record *record) {
  if (!record->id || record->id > reader->track.recording->header.size / 8) return;
  reader->schedules = grown(reader->schedules, &reader->schedules_capacity, (size_t)record->id + 1,
                            sizeof(uint32_t));
  uint32_t index = reader->schedules[record->id] = add(reader, ITEM_SCHEDULE, record);
  item *schedule = at(reader, index);
  if (!schedule->of_loop) return;
  schedule->queue = usual_queue(schedule->kind);
  schedule->repeats = is_handle_kind(schedule->kind);
  schedule->hidden = may_never_run(schedule->kind);
}

static void add_about(reader *reader, item_type type, uint32_t schedule) {
  uint32_t index = add(reader, type, NULL);
  at(reader, index)->schedule = schedule;
}

static void on_cancel(reader *reader, uint32_t index) {
  item *schedule = at(reader, index);
  if (!index || (schedule->count && !schedule->repeats)) return;
  /* A handle that is made and then started has two origins, of which the first tells nothing. */
  if (schedule->of_loop && schedule->repeats && !schedule->count &&
      schedule->parent == running(reader))
    schedule->hidden = true;
  add_about(reader, ITEM_CANCEL, index);
}

static void on_ready(reader *reader, uint32_t index) {
  if (!index || at(reader, index)->count) return;
  at(reader, index)->end = reader->now;
  add_about(reader, ITEM_READY, index);
}

static void link_schedule(reader *reader, uint32_t callback_index, uint32_t index) {
  if (!index || index > callback_index) return;
  item *callback = at(reader, callback_index), *schedule = at(reader, index);
  callback->schedule = index;
  callback->waited = callback->begin > schedule->end ? callback->begin - schedule->end : 0;
  schedule->end = callback->begin;
  schedule->hidden = false;
  if (schedule->count++) schedule->repeats = true;
  if (!callback->of_loop)
    callback->name = schedule->name;
  else if (schedule->queue < RONDO_QUEUE_TICK)
    schedule->queue = callback->phase;
  if (callback->of_loop) schedule->name = callback->name;
}

static void begin_loop_callback(reader *reader, const rondo_record *record) {
  /* A worker that exits is stopped in the middle of its callback, and then winds its loop down. */
  if (!at(reader, top(reader))->record || reader->track.recording->thread_id)
    end_engine_callback(reader);
  uint32_t index = push(reader, ITEM_CALLBACK, record);
  at(reader, index)->queue = usual_queue(record_kind(record));
  at(reader, index)->internal = reader->track.recording->has_engine;
  link_schedule(reader, index, find_schedule(reader, record->id));
}

static void on_begin(reader *reader, const rondo_record *record) {
  if (record->flags & RONDO_RECORD_OF_LOOP) {
    begin_loop_callback(reader, record);
    return;
  }
  uint32_t index = begin_engine_callback(reader, record);
  uint32_t schedule = find_schedule(reader, record->id);
  if (!reader->main) reader->main = index;
  if (!schedule) return;
  link_schedule(reader, index, schedule);
  at(reader, index)->resource = schedule;
  at(reader, index)->kind = at(reader, schedule)->kind;
  at(reader, index)->queue = at(reader, schedule)->queue;
}

static void on_enter(reader *reader, const rondo_record *record) {
  if (record->flags & RONDO_RECORD_OF_LOOP) {
    item *callback = at(reader, running(reader));
    callback->name = at(reader, callback->schedule)->name = record_name(record);
    return;
  }
  if (!in_engine_callback(reader) || !at(reader, top(reader))->record)
    begin_engine_callback(reader, NULL);
  else if (!at(reader, top(reader))->internal)
    return;
  uint32_t index = top(reader), schedule = find_schedule(reader, record->id);
  uint32_t means = at(reader, index)->schedule;
  if (schedule && schedule != means) {
    if (means && !at(reader, means)->repeats) add_about(reader, ITEM_CANCEL, means);
    link_schedule(reader, index, schedule);
  }
  item *callback = at(reader, index);
  callback->internal = false;
  if (record_name(record) || !schedule) callback->name = record_name(record);
  if (!callback->kind) callback->kind = at(reader, schedule)->kind;
  if (!record_kind(record)) return;
  /* An ES module's code runs after what was thought to be the main code. */
  callback->kind = record_kind(record);
  item *main = at(reader, reader->main);
  if (main->kind == record_kind(record) && main != callback) main->internal = true;
}

static void on_end(reader *reader, const rondo_record *record) {
  if (!(record->flags & RONDO_RECORD_OF_LOOP)) {
    end_engine_callback(reader);
    return;
  }
  size_t depth = reader->depth;
  for (; depth; depth--) {
    const item *each = at(reader, reader->open[depth - 1]);
    if (each->type == ITEM_CALLBACK && each->of_loop) break;
  }
  while (depth && reader->depth >= depth) pop(reader);
}

/* What the reader is to see needs a callback to be seen in. */
static uint32_t add_in_callback(reader *reader, item_type type, const rondo_record *record) {
  bool has_engine = reader->track.recording->has_engine;
  if (has_engine ? !in_engine_callback(reader) : !running(reader))
    begin_engine_callback(reader, NULL);
  at(reader, running(reader))->internal = false;
  return add(reader, type, record);
}

/* An error is reported once the stack has unwound, which for a rejection is after its callback. */
static void on_error(reader *reader, const rondo_record *record) {
  if (!in_engine_callback(reader)) {
    uint32_t index = begin_engine_callback(reader, record);
    at(reader, index)->queue = RONDO_PHASE_NONE;
  }
  add_in_callback(reader, ITEM_ERROR, record);
}

static void on_output(reader *reader, const rondo_record *record) {
  item *last = at(reader, (uint32_t)reader->track.count - 1);
  if (last->type == ITEM_OUTPUT && last->parent == running(reader) && !last->record->place &&
      !record->place && last->record->id == record->id) {
    last->count++;
    return;
  }
  uint32_t index = add_in_callback(reader, ITEM_OUTPUT, record);
  uint32_t *before = &reader->last_output[record->id == STDERR_FILENO];
  at(reader, index)->count = 1;
  at(reader, *before)->goes_on = true;
  *before = index;
}

static void on_phase(reader *reader, const rondo_record *record) {
  end_engine_callback(reader);
  if (at(reader, top(reader))->type == ITEM_PHASE) pop(reader);
  reader->phase = record->queue;
  reader->turn = record->id | (uint32_t)record_value(record);
  if (reader->phase != RONDO_PHASE_NONE) push(reader, ITEM_PHASE, record);
}

static void on_woke(reader *reader, const rondo_record *record) {
  if (at(reader, top(reader))->type != ITEM_WAIT) return;
  at(reader, top(reader))->found_io = record->id || record_value(record);
  pop(reader);
}

static void read_record(reader *reader, const rondo_record *record) {
  uint32_t schedule = find_schedule(reader, record->id);
  switch (record->type) {
    case RONDO_RECORD_SCHEDULE:
      on_schedule(reader, record);
      break;
    case RONDO_RECORD_READY:
      on_ready(reader, schedule);
      break;
    case RONDO_RECORD_CANCEL:
      on_cancel(reader, schedule);
      break;
    case RONDO_RECORD_WITHDRAW:
      at(reader, schedule)->hidden = !at(reader, schedule)->count;
      break;
    case RONDO_RECORD_BEGIN:
      on_begin(reader, record);
      break;
    case RONDO_RECORD_ENTER:
      on_enter(reader, record);
      break;
    case RONDO_RECORD_END:
      on_end(reader, record);
      break;
    case RONDO_RECORD_OUTPUT:
      on_output(reader, record);
      break;
    case RONDO_RECORD_PHASE:
      on_phase(reader, record);
      break;
    case RONDO_RECORD_WAIT:
      push(reader, ITEM_WAIT, record);
      break;
    case RONDO_RECORD_WOKE:
      on_woke(reader, record);
      break;
    case RONDO_RECORD_RESTART:
      if (schedule) add_about(reader, ITEM_RESTART, schedule);
      break;
    case RONDO_RECORD_PEER:
      if (schedule) at(reader, schedule)->peer = record_name(record);
      break;
    case RONDO_RECORD_REQUEST:
      add(reader, ITEM_REQUEST, record);
      break;
    case RONDO_RECORD_RESPONSE:
      add(reader, ITEM_RESPONSE, record);
      break;
    case RONDO_RECORD_ERROR:
      on_error(reader, record);
      break;
    case RONDO_RECORD_UNSEEN:
      add_in_callback(reader, ITEM_UNSEEN, record);
      break;
    default:
      break;
  }
}

/* Nothing marks the end of a callback that no record began, such as a listener for "exit". */
static void end_all(reader *reader, rondo_time ended) {
  if (!at(reader, top(reader))->record) end_engine_callback(reader);
  bool cut = reader->track.recording->header.error != 0;
  if (ended > reader->now && !cut) reader->now = ended;
  reader->track.end = reader->now;
  while (reader->depth) {
    at(reader, top(reader))->unfinished = !cut;
    pop(reader);
  }
}

track track_read(const recording *from, rondo_time ended) {
  reader reader = {.track.recording = from, .now = from->start};
  add(&reader, ITEM_NONE, NULL);
  const rondo_record *record = recording_next(from, NULL);
  if (from->has_engine) {
    while (record && !is_engine_begin(record)) record = recording_next(from, record);
  } else if (record) {
    record = recording_next(from, record); /* The first only marks the start. */
    push(&reader, ITEM_CALLBACK, NULL);
  }
  for (; record; record = recording_next(from, record)) {
    if (record->time > reader.now) reader.now = record->time;
    read_record(&reader, record);
  }
  end_all(&reader, ended);
  free(reader.schedules);
  free(reader.open);
  causes_find(&reader.track);
  return reader.track;
}

void track_free(track *track) {
  free(track->items);
  free(track->requests);
}
