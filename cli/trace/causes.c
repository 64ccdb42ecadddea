/* One pass over a track's items, in order.
 *
 * A request is handed from a callback to what it schedules, as AsyncLocalStorage would do. A
 * callback that is shared, such as that of a database's socket, belongs to the request whose
 * promise it settles.
 *
 * Ticks and microtasks run in the checkpoint after some other callback, their root. So the root is
 * what an await waited for, and the time from which the root could have run divides a request's
 * wait: before it the request waited for I/O or a timer, and after it for the loop. */
#include "causes.h"

#include "growth.h"

typedef struct finder {
  track *track;
  size_t capacity;
  uint32_t callback, root; /* the latest of each */
  rondo_time root_due;     /* from when the root could have run */
  bool root_is_timer;
  uint32_t request;           /* which the running callback serves by now */
  rondo_time look, last_look; /* when poll looked for I/O, and when it had before that */
} finder;

static item *at(const finder *finder, size_t index) { return &finder->track->items[index]; }

/* Requests count from 1. */
static request *request_at(const finder *finder, uint64_t number) {
  return number && number <= finder->track->request_count ? &finder->track->requests[number - 1]
                                                          : NULL;
}

static rondo_time clamped(rondo_time time, rondo_time least, rondo_time most) {
  return time < least ? least : time > most ? most : time;
}

/* Counts the request's time from where its account stands up to `until`. */
static void charge(request *it, rondo_time *share, rondo_time until) {
  if (until <= it->end) return;
  *share += until - it->end;
  it->end = until;
}

static void charge_wait(const finder *finder, request *it, rondo_time until) {
  charge(it, finder->root_is_timer ? &it->timers : &it->io, clamped(finder->root_due, 0, until));
  charge(it, &it->loop, until);
}

/* The request whose callback is running has run until now. */
static void charge_run(const finder *finder, rondo_time until) {
  request *it = request_at(finder, finder->request);
  if (it && !it->is_over)
    charge(it, &it->running, clamped(until, 0, at(finder, finder->callback)->end));
}

/* The request that a callback ends, or else the only one whose promises it settles. */
static uint32_t request_served_in(const finder *finder, size_t callback) {
  uint32_t found = 0;
  for (size_t i = callback + 1; i < finder->track->count && at(finder, i)->parent == callback;
       i++) {
    const item *it = at(finder, i);
    if (it->type == ITEM_RESPONSE && request_at(finder, it->record->id)) return it->record->id;
    uint32_t waiting = it->type == ITEM_READY ? at(finder, it->schedule)->request : 0;
    if (waiting && found && waiting != found) return 0;
    if (waiting) found = waiting;
  }
  return found;
}

static uint32_t request_of(const finder *finder, size_t index) {
  const item *it = at(finder, index);
  const item *const schedules[] = {at(finder, it->schedule), at(finder, it->resource)};
  for (size_t i = 0; i < 2; i++)
    if (schedules[i]->request && !schedules[i]->repeats) return schedules[i]->request;
  uint32_t served = request_served_in(finder, index);
  if (served) return served;
  /* A handle or a listener may outlive the request that made it, and then serves others. */
  for (size_t i = 0; i < 2; i++) {
    const request *maker = request_at(finder, schedules[i]->request);
    if (maker && !maker->is_over) return schedules[i]->request;
  }
  /* The job that follows a thenable has no schedule, and mostly comes next after its cause. */
  return !it->schedule && it->queue == RONDO_QUEUE_MICROTASK ? finder->request : 0;
}

/* I/O that poll finds without sleeping came at some time since its last look. The earliest is
 * taken, so that the wait behind a blocked loop does not pass for slow I/O. */
static void take_as_root(finder *finder, size_t index) {
  const item *it = at(finder, index);
  item *resource = at(finder, it->resource);
  finder->root = (uint32_t)index;
  finder->root_is_timer = it->phase == RONDO_PHASE_TIMERS;
  finder->root_due = it->phase == RONDO_PHASE_POLL ? finder->last_look : resource->begin;
  if (!finder->root_is_timer) return;
  rondo_time delay = resource->record ? resource->record->value : 0;
  finder->root_due = delay ? resource->end + delay : it->begin;
  resource->end = it->begin;
}

static void on_callback(finder *finder, size_t index) {
  item *it = at(finder, index);
  charge_run(finder, it->begin);
  if (it->queue < RONDO_QUEUE_TICK) take_as_root(finder, index);
  const item *schedule = at(finder, it->schedule);
  if (schedule->queue == RONDO_QUEUE_PROMISE && it->schedule < finder->root)
    it->settler = finder->root;
  finder->request = it->request = request_of(finder, index);
  finder->callback = (uint32_t)index;
  request *served = request_at(finder, it->request);
  if (served && !served->is_over) charge_wait(finder, served, it->begin);
}

static void on_request(finder *finder, item *it) {
  track *track = finder->track;
  charge_run(finder, it->begin);
  it->hidden = it->record->id != track->request_count + 1;
  if (it->hidden) return;
  track->requests =
      grown(track->requests, &finder->capacity, ++track->request_count, sizeof(request));
  finder->request = it->request = at(finder, it->parent)->request = it->record->id;
  request *made = request_at(finder, it->request);
  made->first = it;
  made->end = it->begin;
  rondo_time begun = at(finder, finder->root)->begin;
  if (it->phase == RONDO_PHASE_POLL && begun > finder->look) made->queued = begun - finder->look;
}

static void on_response(finder *finder, item *it) {
  request *answered = request_at(finder, it->record->id);
  it->hidden = !answered || answered->is_over;
  if (it->hidden) return;
  it->request = it->record->id;
  charge_wait(finder, answered, at(finder, it->parent)->begin);
  charge(answered, &answered->running, it->begin);
  answered->status = (uint16_t)record_value(it->record);
  answered->is_over = true;
}

static void visit(finder *finder, size_t index) {
  item *it = at(finder, index);
  switch (it->type) {
    case ITEM_PHASE:
      if (it->phase != RONDO_PHASE_POLL) break;
      finder->last_look = finder->look;
      finder->look = it->begin;
      break;
    case ITEM_WAIT:
      finder->last_look = finder->look = it->end;
      break;
    case ITEM_CALLBACK:
      if (!it->hidden) on_callback(finder, index);
      break;
    case ITEM_SCHEDULE:
      it->request = it->parent == finder->callback ? finder->request : 0;
      it->end = it->begin;
      break;
    case ITEM_RESTART:
      at(finder, it->schedule)->end = it->begin;
      break;
    case ITEM_REQUEST:
      on_request(finder, it);
      break;
    case ITEM_RESPONSE:
      on_response(finder, it);
      break;
    default:
      break;
  }
}

void causes_find(track *track) {
  finder finder = {.track = track};
  for (size_t index = 1; index < track->count; index++) visit(&finder, index);
  charge_run(&finder, track->end);
  /* What was never answered has waited for something that did not come. */
  for (request *it = track->requests; it && it < track->requests + track->request_count; it++)
    if (!it->is_over) charge(it, &it->io, track->end);
}
