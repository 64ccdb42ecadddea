/* The loop's thread adds each span to a ring when it has ended, and keeps those that have not in
 * `open`. It takes no lock for that: the saver copies the ring while it turns, and then drops what
 * may have been overwritten meanwhile.
 *
 * Marks are rare, and come from the watchdog's thread too. `lock` protects them, the list of
 * recorders, and each field that the saver reads and that is not atomic. */
#include "observe/recorder.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loop/loop.h"
#include "observe/engine.h"
#include "observe/fatal_signal.h"
#include "observe/saver.h"
#include "os/monotonic.h"

enum { SPANS = 1 << 17, MARKS = 512 };

/* Node has hooks of its own in each turn, which would fill half of the ring. */
#define LONGEST_IDLE_HOOK (RONDO_MILLISECOND / 10)

/* The saver that sees a slot's new contents sees the count that was before them too. */
#define GET(field) atomic_load_explicit(&(field), memory_order_acquire)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_release)

typedef struct slot {
  _Atomic rondo_time begin, end;
  _Atomic uint64_t facts;
} slot;

static_assert(sizeof(span_facts) == sizeof(uint64_t), "a span's facts are one word");

struct recorder {
  observer observer;
  slot *ring;
  _Atomic uint64_t added;
  slot open[2];        /* a phase, and a callback or a wait; each with a `begin` of 0 if none */
  rondo_time last_end; /* of what the open phase has in it */
  bool engine_runs;
  bool has_polled; /* in this turn, which has yet to reach its check phase */

  recorder *next;
  int tid;
  bool had_engine;
  char name[sizeof((flight *)0)->name];
  locate_fn locate;
  mark marks[MARKS];
  size_t marks_added;
};

enum { OUTER, INNER };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static recorder *recorders;
static bool process_has_engine;

static void put(slot *into, span it) {
  uint64_t facts = 0;
  memcpy(&facts, &it.facts, sizeof facts);
  SET(into->facts, facts);
  SET(into->end, it.end);
  SET(into->begin, it.begin);
}

static span get(const slot *from) {
  span it = {.begin = GET(from->begin), .end = GET(from->end)};
  uint64_t facts = GET(from->facts);
  memcpy(&it.facts, &facts, sizeof facts);
  return it;
}

static void add(recorder *it, span ended) {
  uint64_t added = GET(it->added);
  put(&it->ring[added % SPANS], ended);
  SET(it->added, added + 1);
}

/* The loop counts a turn when it polls. */
static span begin_span(const recorder *it, const rondo_loop *loop, span_type type, unsigned kind,
                       rondo_time now) {
  rondo_phase phase = loop->phase;
  bool before_poll = phase == RONDO_PHASE_TIMERS
                         ? loop->flags & RONDO_LOOP_TIMERS_FIRST
                         : phase && phase < RONDO_PHASE_POLL && !it->has_polled;
  before_poll |= phase == RONDO_PHASE_POLL && type == SPAN_PHASE;
  return (span){.begin = now,
                .facts = {.turn = (uint32_t)loop->metrics.turns + before_poll,
                          .type = (uint8_t)type,
                          .phase = (uint8_t)phase,
                          .kind = (uint8_t)kind}};
}

static void end_span(recorder *it, slot *open, span ended, rondo_time now) {
  ended.end = it->last_end = now;
  add(it, ended);
  SET(open->begin, 0);
}

static void end_inner(recorder *it) {
  if (GET(it->open[INNER].begin))
    end_span(it, &it->open[INNER], get(&it->open[INNER]), monotonic_now());
}

/* A phase other than poll is recorded only if something in it is, and then for that long. */
static void on_phase(observer *self, rondo_loop *loop) {
  recorder *it = (recorder *)self;
  if (loop->observers.depth) return;
  end_inner(it);
  span phase = get(&it->open[OUTER]);
  if (phase.begin && it->last_end >= phase.begin)
    end_span(it, &it->open[OUTER], phase, it->last_end);
  SET(it->open[OUTER].begin, 0);
  if (loop->phase != RONDO_PHASE_PENDING) it->has_polled = loop->phase == RONDO_PHASE_POLL;
  if (loop->phase == RONDO_PHASE_POLL)
    put(&it->open[OUTER], begin_span(it, loop, SPAN_PHASE, 0, it->last_end = monotonic_now()));
  if (loop->phase == RONDO_PHASE_NONE && it->engine_runs)
    put(&it->open[INNER], begin_span(it, loop, SPAN_CALLBACK, RONDO_KIND_NONE, monotonic_now()));
}

static void on_begin(observer *self, rondo_loop *loop) {
  recorder *it = (recorder *)self;
  if (loop->observers.depth > 1) return;
  rondo_kind kind = loop->observers.current.kind;
  /* Node runs its immediates in a check hook, and has an idle hook while there are any. */
  if (it->engine_runs && loop->phase == RONDO_PHASE_CHECK && !list_empty(&loop->idle))
    kind = RONDO_KIND_IMMEDIATE;
  rondo_time now = monotonic_now();
  if (loop->phase && !GET(it->open[OUTER].begin))
    put(&it->open[OUTER], begin_span(it, loop, SPAN_PHASE, 0, now));
  put(&it->open[INNER], begin_span(it, loop, SPAN_CALLBACK, kind, now));
}

static void on_end(observer *self, rondo_loop *loop) {
  recorder *it = (recorder *)self;
  span ended = get(&it->open[INNER]);
  if (loop->observers.depth > 1 || !ended.begin) return;
  rondo_time now = monotonic_now();
  if (it->engine_runs && ended.facts.kind == RONDO_KIND_HOOK &&
      now - ended.begin < LONGEST_IDLE_HOOK)
    SET(it->open[INNER].begin, 0);
  else
    end_span(it, &it->open[INNER], ended, now);
}

static void on_wait_begin(observer *self, rondo_loop *loop, rondo_time timeout) {
  recorder *it = (recorder *)self;
  if (loop->observers.depth) return;
  put(&it->open[INNER], begin_span(it, loop, SPAN_WAIT, timeout != RONDO_NEVER, monotonic_now()));
}

static void on_wait_end(observer *self, rondo_loop *loop, bool found) {
  recorder *it = (recorder *)self;
  span ended = get(&it->open[INNER]);
  ended.facts.found_io = found;
  if (!loop->observers.depth && ended.begin) end_span(it, &it->open[INNER], ended, monotonic_now());
}

static void on_destroy(observer *self, rondo_loop *loop) {
  (void)loop;
  recorder *it = (recorder *)self;
  if (GET(it->added)) saver_finish();
  pthread_mutex_lock(&lock);
  recorder **link = &recorders;
  while (*link != it) link = &(*link)->next;
  *link = it->next;
  pthread_mutex_unlock(&lock);
  for (size_t i = 0; i < MARKS; i++) culprit_free(&it->marks[i].what);
  free(it->ring);
  free(it);
}

static const observer_ops recorder_ops = {
    .begin = on_begin,
    .end = on_end,
    .phase = on_phase,
    .wait_begin = on_wait_begin,
    .wait_end = on_wait_end,
    .destroy = on_destroy,
};

static void take_lock(void) { pthread_mutex_lock(&lock); }

static void drop_lock(void) { pthread_mutex_unlock(&lock); }

static void prepare_for_forks(void) { pthread_atfork(take_lock, drop_lock, drop_lock); }

int recorder_start(rondo_loop *loop, recorder **made) {
  static pthread_once_t prepared = PTHREAD_ONCE_INIT;
  pthread_once(&prepared, prepare_for_forks);
  recorder *it = calloc(1, sizeof *it);
  if (!it || !(it->ring = calloc(SPANS, sizeof *it->ring))) {
    free(it);
    return -ENOMEM;
  }
  it->tid = gettid();
  observer_add(loop, &it->observer, &recorder_ops);
  take_lock();
  it->next = recorders;
  *made = recorders = it;
  drop_lock();
  return 0;
}

void recorder_follow_engine(rondo_loop *loop) {
  recorder *it = (recorder *)observer_find(loop, &recorder_ops);
  const rondo_engine *engine = engine_of(loop);
  if (!it) return;
  it->engine_runs = engine != NULL;
  on_phase(&it->observer, loop);
  if (!engine) return;
  take_lock();
  /* By now the engine has set up its own handlers, which may have replaced ours. */
  if (!process_has_engine) fatal_signals_catch_again();
  process_has_engine = it->had_engine = true;
  it->tid = gettid();
  it->locate = engine->locate;
  snprintf(it->name, sizeof it->name, "%s", engine->name ? engine->name : "");
  drop_lock();
}

void recorder_add_collection(recorder *it, rondo_collection kind, rondo_time begin,
                             rondo_time end) {
  add(it, (span){begin, end, {.type = SPAN_COLLECTION, .kind = (uint8_t)kind}});
}

static void add_mark(recorder *it, const rondo_sample *sample, rondo_time time, bool is_error) {
  mark made = {.is_error = is_error};
  if (!culprit_from(&made.what, sample, time)) return;
  take_lock();
  made.time = monotonic_now();
  mark *oldest = &it->marks[it->marks_added++ % MARKS];
  culprit_free(&oldest->what);
  *oldest = made;
  drop_lock();
}

void recorder_add_sample(recorder *it, const rondo_sample *sample, rondo_time time) {
  add_mark(it, sample, time, false);
}

void rondo_recorder_error(rondo_loop *loop, const char *name, const char *text) {
  recorder *it = (recorder *)observer_find(loop, &recorder_ops);
  if (it) add_mark(it, &(rondo_sample){.callback = name, .stack = text}, 0, true);
}

/* The saver's thread. */

/* A span that ends meanwhile is there twice. */
static void copy_spans(flight *copy, const recorder *it, size_t most) {
  span open[] = {get(&it->open[OUTER]), get(&it->open[INNER])};
  uint64_t end = GET(it->added);
  size_t count = end < most ? (size_t)end : most;
  if (!(copy->spans = calloc(count + 2, sizeof *copy->spans))) return;
  for (size_t i = 0; i < count; i++) copy->spans[i] = get(&it->ring[(end - 1 - i) % SPANS]);
  uint64_t reused = GET(it->added) + 1 - end;
  if (count + reused > SPANS) count = reused < SPANS ? SPANS - (size_t)reused : 0;
  for (size_t i = 0; i < 2; i++)
    if (open[i].begin) copy->spans[count++] = open[i];
  copy->span_count = count;
}

static void copy_marks(flight *copy, const recorder *it) {
  size_t count = it->marks_added < MARKS ? it->marks_added : MARKS;
  copy->marks = calloc(count + 1, sizeof *copy->marks);
  for (size_t i = it->marks_added - count; copy->marks && i < it->marks_added; i++) {
    const mark *each = &it->marks[i % MARKS];
    mark *made = memcpy(&copy->marks[copy->mark_count], each, sizeof *each);
    rondo_sample sample = sample_from(&each->what);
    copy->mark_count += culprit_from(&made->what, &sample, each->what.time);
  }
}

/* Node has more loops than it has threads of JavaScript, for chores of its own. */
static bool is_shown(const recorder *it) { return it->had_engine || !process_has_engine; }

/* The list has the main loop last, so that gets the share which the others leave unused. */
flight *flights_copy(void) {
  flight *first = NULL;
  size_t loops = 0, spans_left = SPANS;
  take_lock();
  for (const recorder *it = recorders; it; it = it->next) loops += is_shown(it);
  for (const recorder *it = recorders; it && loops; it = it->next) {
    flight *copy = is_shown(it) ? malloc(sizeof *copy) : NULL;
    if (!copy) continue;
    *copy = (flight){.next = first, .tid = it->tid, .locate = it->locate};
    memcpy(copy->name, it->name, sizeof copy->name);
    copy_spans(copy, it, spans_left / loops--);
    copy_marks(copy, it);
    spans_left -= copy->span_count < spans_left ? copy->span_count : spans_left;
    first = copy;
  }
  drop_lock();
  return first;
}

void flights_free(flight *first) {
  for (flight *it = first; it; it = first) {
    first = it->next;
    for (size_t i = 0; i < it->mark_count; i++) culprit_free(&it->marks[i].what);
    free(it->marks);
    free(it->spans);
    free(it);
  }
}
