#include "observe/places.h"

#include <assert.h>
#include <rondo/guard.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "loop/handle.h"
#include "observe/engine.h"
#include "os/call_stack.h"

/* OWN_FRAMES: on_scheduled and observe_scheduled. */
enum { FIRST_CAPACITY = 256, OWN_FRAMES = 2 };

/* Origins count up, so the table is sorted by appending. Nothing says when a handle's or a timer's
 * place is needed no more, so a sweep finds that out whenever the table has doubled. */
typedef struct places {
  observer observer;
  place *all;
  size_t count, capacity, sweep_at;
  origin replaced; /* what was cancelled just now: a handle that starts anew keeps its place */
  const char *next_text, *last_text; /* within the running callback */
  void *texts;                       /* a tree of tsearch's, with one copy of each */
} places;

static int compare_origins(const void *key, const void *element) {
  int32_t distance = (int32_t)(*(const origin *)key - ((const place *)element)->from);
  return (distance > 0) - (distance < 0);
}

static place *find(const places *places, origin from) {
  if (!places || !places->count) return NULL;
  return bsearch(&from, places->all, places->count, sizeof(place), compare_origins);
}

static place *append(places *places) {
  if (places->count == places->capacity) {
    size_t capacity = places->capacity ? 2 * places->capacity : FIRST_CAPACITY;
    place *all = reallocarray(places->all, capacity, sizeof *all);
    if (!all) return NULL;
    places->all = all;
    places->capacity = capacity;
  }
  return &places->all[places->count++];
}

static bool is_operation(rondo_kind kind) {
  return kind >= RONDO_KIND_CONNECT && kind <= RONDO_KIND_RANDOM && kind != RONDO_KIND_CLOSE;
}

static bool is_of_handle(rondo_kind kind) {
  return kind >= RONDO_KIND_HOOK && kind <= RONDO_KIND_ACCEPT;
}

/* Whether this starts the handle of `earlier`, rather than following its stop by chance. */
static bool continues(const place *earlier, rondo_kind kind) {
  return earlier && is_of_handle(earlier->kind) &&
         (kind == earlier->kind || kind == RONDO_KIND_ACCEPT);
}

static void on_scheduled(observer *self, rondo_loop *loop, origin made, rondo_kind kind) {
  places *places = (struct places *)self;
  const place *earlier = places->replaced ? find(places, places->replaced) : NULL;
  places->replaced = 0;
  bool is_record = kind == RONDO_KIND_TIMER || kind == RONDO_KIND_IMMEDIATE;
  bool has_engine = engine_of(loop) != NULL;
  if (!is_operation(kind) && !is_of_handle(kind) && (!is_record || has_engine)) return;

  const callback_frame *current = &loop->observers.current;
  place it = {.kind = (uint8_t)kind, .is_pending = is_operation(kind), .text = places->next_text};
  if (kind == RONDO_KIND_HOOK) it.text = NULL; /* An engine starts its own at any time. */
  /* A child's handle is made after the pipes that lead to it. */
  if (kind == RONDO_KIND_PROCESS) it.text = places->last_text;
  if (continues(earlier, kind) && (earlier->text || !it.text)) {
    it = *earlier;
  } else if (!has_engine) {
    void *frames[OWN_FRAMES + PLACE_FRAMES] = {0};
    call_stack(frames, OWN_FRAMES + PLACE_FRAMES);
    memcpy(it.frames, frames + OWN_FRAMES, sizeof it.frames);
    it.callback = current->code;
  } else if (!it.text && current->kind == RONDO_KIND_ACCEPT && kind != RONDO_KIND_HOOK) {
    const place *of_server = find(places, current->from);
    it.text = of_server ? of_server->text : NULL;
  }
  it.from = made;
  places->next_text = NULL;
  assert(!find(places, made));
  place *room = append(places);
  if (room) *room = it;
}

static void settle(places *places, origin from) {
  place *it = find(places, from);
  if (it) it->is_pending = false;
}

static void on_cancelled(observer *self, rondo_loop *loop, origin from) {
  (void)loop;
  settle((places *)self, from);
  ((places *)self)->replaced = from;
}

static void on_begin(observer *self, rondo_loop *loop) {
  places *places = (struct places *)self;
  const callback_frame *current = &loop->observers.current;
  places->replaced = 0;
  places->next_text = places->last_text = NULL;
  if (is_operation(current->kind)) settle(places, current->from);
}

static void visit_list(list *records, void (*visit)(void *, const rondo_timer *), void *context) {
  LIST_EACH (node, records) visit(context, CONTAINER_OF(node, rondo_timer, entry.link));
}

void timers_visit(rondo_loop *loop, void (*visit)(void *, const rondo_timer *), void *context) {
  timer_wheel *wheel = &loop->timers.wheel;
  visit_list(&loop->timers.immediates, visit, context);
  visit_list(&wheel->slots[WHEEL_DUE], visit, context);
  visit_list(&loop->timers.next_pass, visit, context);
  for (size_t slot = 0; slot < WHEEL_DUE; slot++)
    if (wheel->occupied[slot / WHEEL_SLOTS] >> slot % WHEEL_SLOTS & 1)
      visit_list(&wheel->slots[slot], visit, context);
}

static void keep(places *places, origin from) {
  place *it = find(places, from);
  if (it) it->is_marked = true;
}

static void keep_record(void *places, const rondo_timer *record) { keep(places, record->from); }

static void on_phase(observer *self, rondo_loop *loop) {
  places *places = (struct places *)self;
  if (places->count < places->sweep_at || loop->observers.depth) return;
  LIST_EACH (node, &loop->handles)
    keep(places, CONTAINER_OF(node, rondo_handle, closing.link)->from);
  timers_visit(loop, keep_record, places);
  size_t kept = 0;
  for (size_t i = 0; i < places->count; i++) {
    place it = places->all[i];
    if (!it.is_marked && !it.is_pending) continue;
    it.is_marked = false;
    places->all[kept++] = it;
  }
  places->count = kept;
  places->sweep_at = 2 * kept + FIRST_CAPACITY;
}

static void on_destroy(observer *self, rondo_loop *loop) {
  (void)loop;
  tdestroy(((places *)self)->texts, free);
  free(((places *)self)->all);
  free(self);
}

static const observer_ops places_ops = {
    .scheduled = on_scheduled,
    .cancelled = on_cancelled,
    .begin = on_begin,
    .phase = on_phase,
    .destroy = on_destroy,
};

static places *places_of(const rondo_loop *loop) {
  return (places *)observer_find(loop, &places_ops);
}

const place *place_of(const rondo_loop *loop, origin from) { return find(places_of(loop), from); }

const place *places_all(const rondo_loop *loop, size_t *count) {
  const places *places = places_of(loop);
  *count = places ? places->count : 0;
  return places ? places->all : NULL;
}

int rondo_remember_places(rondo_loop *loop) {
  int error = loop_check(loop);
  if (error || places_of(loop)) return error;
  places *places = calloc(1, sizeof *places);
  if (!places) return -ENOMEM;
  observer_add(loop, &places->observer, &places_ops);
  return 0;
}

static int compare_texts(const void *one, const void *other) { return strcmp(one, other); }

int rondo_set_next_place(rondo_loop *loop, const char *text) {
  int error = loop_check(loop);
  if (error) return error;
  places *places = places_of(loop);
  if (!places) return -ENOENT;
  places->next_text = places->last_text = NULL;
  if (!text) return 0;
  char *copy = strdup(text);
  char **kept = copy ? tsearch(copy, &places->texts, compare_texts) : NULL;
  if (!kept || *kept != copy) free(copy);
  if (!kept) return -ENOMEM;
  places->next_text = places->last_text = *kept;
  return 0;
}
