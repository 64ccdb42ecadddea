#include "summary.h"

#include "fields.h"

typedef struct request_key {
  char text[32];
} request_key;

static request_key key_of(double id) {
  request_key key;
  snprintf(key.text, sizeof key.text, "%.0f", id);
  return key;
}

static void name_request(slow_callback *slow, const json_t *event) {
  snprintf(slow->request_name, sizeof slow->request_name, "%s", text_field(event, "name"));
}

static void add_callback(summary *summary, const json_t *event, size_t row) {
  const json_t *args = json_object_get(event, "args");
  double duration = number_field(event, "dur");
  *(row ? &summary->shown : &summary->folded) += 1;
  if (field_is(args, "phase", "main")) summary->by_phase[RONDO_PHASE_NONE] += duration;
  slow_callback *slowest = summary->slowest;
  size_t rank = SLOWEST_COUNT;
  while (rank && duration > slowest[rank - 1].duration) rank--;
  if (rank == SLOWEST_COUNT) return;
  memmove(slowest + rank + 1, slowest + rank, (SLOWEST_COUNT - 1 - rank) * sizeof *slowest);
  slowest[rank] = (slow_callback){.duration = duration, .row = row};
  snprintf(slowest[rank].name, sizeof slowest->name, "%s", text_field(event, "name"));
  snprintf(slowest[rank].place, sizeof slowest->place, "%s", place_field(args));
  slowest[rank].request = number_field(args, "request");
  name_request(slowest + rank,
               json_object_get(summary->open_requests, key_of(slowest[rank].request).text));
}

/* The loop's delay is the time from one look for I/O to the next. */
static void add_poll(summary *summary, double start) {
  double delay = summary->polls++ ? start - summary->last_look : 0;
  summary->total_delay += delay;
  if (delay > summary->longest_delay) summary->longest_delay = delay;
  summary->last_look = start;
}

static void add_phase(summary *summary, const json_t *event) {
  for (rondo_phase phase = RONDO_PHASE_TIMERS; phase <= RONDO_PHASE_CLOSE; phase++)
    if (field_is(event, "name", rondo_phase_name(phase)))
      summary->by_phase[phase] += number_field(event, "dur");
  if (field_is(event, "name", "poll")) add_poll(summary, number_field(event, "ts"));
  summary->turns = number_field(json_object_get(event, "args"), "turn");
  summary->end = number_field(event, "ts") + number_field(event, "dur");
}

static double duration_of_request(const json_t *event) {
  return event ? number_field(json_object_get(event, "args"), "duration") : -1;
}

/* A request's event comes after the callback in which it came in. */
static void open_request(summary *summary, const json_t *event) {
  double id = number_field(event, "id");
  if (!summary->open_requests) summary->open_requests = json_object();
  json_object_set(summary->open_requests, key_of(id).text, (json_t *)event);
  for (size_t rank = 0; rank < SLOWEST_COUNT; rank++)
    if (summary->slowest[rank].request == id) name_request(&summary->slowest[rank], event);
}

static void add_request(summary *summary, const json_t *event, size_t row) {
  if (!field_is(event, "ph", "b")) {
    json_object_del(summary->open_requests, key_of(number_field(event, "id")).text);
    return;
  }
  open_request(summary, event);
  __auto_type slowest = summary->slowest_requests;
  size_t rank = SLOWEST_COUNT;
  summary->requests++;
  while (rank && duration_of_request(event) > duration_of_request(slowest[rank - 1].event)) rank--;
  if (rank == SLOWEST_COUNT) return;
  json_decref(slowest[SLOWEST_COUNT - 1].event);
  memmove(slowest + rank + 1, slowest + rank, (SLOWEST_COUNT - 1 - rank) * sizeof *slowest);
  slowest[rank].event = json_incref((json_t *)event);
  slowest[rank].row = row;
}

static void add_collection(summary *summary, double duration) {
  summary->collections++;
  summary->collecting += duration;
  if (duration > summary->longest_collection) summary->longest_collection = duration;
}

void summary_add(summary *summary, const json_t *event, size_t row) {
  const char *category = text_field(event, "cat");
  if (strcmp(category, "callback") == 0) add_callback(summary, event, row);
  if (strcmp(category, "phase") == 0) add_phase(summary, event);
  if (strcmp(category, "request") == 0) add_request(summary, event, row);
  if (strcmp(category, "gc") == 0) add_collection(summary, number_field(event, "dur"));
  if (strcmp(category, "exit") == 0 && !summary->exit)
    summary->exit = json_incref(json_object_get(event, "args"));
  if (strcmp(category, "wait") != 0) return;
  double duration = number_field(event, "dur");
  summary->waiting += duration;
  summary->by_phase[RONDO_PHASE_POLL] -= duration;
  summary->last_look = number_field(event, "ts") + duration;
}

static void put_label(const screen *screen, const char *label) {
  screen_put(screen, STYLE_BOLD, 15, "%s", label);
}

static void print_phases(const summary *summary, const screen *screen) {
  put_label(screen, "time by phase");
  for (rondo_phase phase = RONDO_PHASE_NONE; phase <= RONDO_PHASE_CLOSE; phase++) {
    const char *name = rondo_phase_name(phase);
    if (summary->by_phase[phase] < 0.5) continue;
    screen_put(screen, style_of(name), 0, "%s", name);
    screen_put(screen, STYLE_PLAIN, 0, " %s, ", duration_of(summary->by_phase[phase]).text);
  }
  screen_put(screen, STYLE_PLAIN, 0, "waiting %s", duration_of(summary->waiting).text);
  screen_end_line(screen);
}

static void print_slowest(const summary *summary, const screen *screen) {
  for (size_t rank = 0; rank < SLOWEST_COUNT && summary->slowest[rank].duration > 0; rank++) {
    const slow_callback *slow = &summary->slowest[rank];
    put_label(screen, rank ? "" : "slowest");
    screen_put(screen, STYLE_PLAIN, 9, "%s", duration_of(slow->duration).text);
    if (slow->row) screen_put(screen, STYLE_PLAIN, 0, "#%zu ", slow->row);
    screen_put(screen, STYLE_PLAIN, 0, "%s%s", slow->name, slow->row ? "" : " (internal)");
    if (*slow->place) screen_put(screen, STYLE_DIM, 0, "  %s", slow->place);
    if (*slow->request_name) screen_put(screen, STYLE_DIM, 0, "  for %s", slow->request_name);
    screen_end_line(screen);
  }
}

/* The stretch after the last poll counts too: it may be the stall that the program ended in. */
static void print_delay(const summary *summary, const screen *screen) {
  put_label(screen, "loop delay");
  double last = summary->end - summary->last_look;
  if (summary->polls)
    screen_put(screen, STYLE_PLAIN, 0, "%s at most, %s on average, between two looks for I/O",
               duration_of(last > summary->longest_delay ? last : summary->longest_delay).text,
               duration_of((summary->total_delay + last) / (double)summary->polls).text);
  else
    screen_put(screen, STYLE_PLAIN, 0, "none: the loop never reached poll");
  screen_end_line(screen);
}

static void print_collections(const summary *summary, const screen *screen) {
  if (!summary->collections) return;
  put_label(screen, "garbage");
  screen_put(screen, STYLE_PLAIN, 0, "%zu collection%s, %s in all, %s at most",
             summary->collections, summary->collections == 1 ? "" : "s",
             duration_of(summary->collecting).text, duration_of(summary->longest_collection).text);
  screen_end_line(screen);
}

static void print_request(const screen *screen, const json_t *event, size_t row) {
  const json_t *args = json_object_get(event, "args");
  screen_put(screen, STYLE_PLAIN, 9, "%s", duration_of(number_field(args, "duration")).text);
  if (row) screen_put(screen, STYLE_PLAIN, 0, "#%zu ", row);
  screen_put(screen, STYLE_PLAIN, 0, "%s ", text_field(event, "name"));
  if (json_object_get(args, "status"))
    screen_put(screen, STYLE_PLAIN, 0, "%.0f", number_field(args, "status"));
  else
    screen_put(screen, STYLE_WARNING, 0, "(no answer)");
  screen_put(screen, STYLE_DIM, 0, "  ran %s; waited %s for I/O, ",
             duration_of(number_field(args, "running")).text,
             duration_of(number_field(args, "io")).text);
  if (number_field(args, "timers") > 0)
    screen_put(screen, STYLE_DIM, 0, "%s for timers, ",
               duration_of(number_field(args, "timers")).text);
  screen_put(screen, STYLE_DIM, 0, "%s for the loop", duration_of(number_field(args, "loop")).text);
  screen_end_line(screen);
}

static void print_requests(const summary *summary, const screen *screen) {
  if (!summary->requests) return;
  put_label(screen, "requests");
  screen_put(screen, STYLE_PLAIN, 0, "%zu%s", summary->requests,
             summary->requests > 1 ? ", of which the slowest:" : "");
  screen_end_line(screen);
  for (size_t rank = 0; rank < SLOWEST_COUNT && summary->slowest_requests[rank].event; rank++) {
    put_label(screen, "");
    print_request(screen, summary->slowest_requests[rank].event,
                  summary->slowest_requests[rank].row);
  }
}

static void print_exit(const summary *summary, const screen *screen) {
  const char *signal = text_field(summary->exit, "signal");
  double code = number_field(summary->exit, "code");
  if (!*signal && code == 0) return;
  put_label(screen, "ended");
  if (*signal)
    screen_put(screen, STYLE_WARNING, 0, "by %s", signal);
  else
    screen_put(screen, STYLE_WARNING, 0, "with code %.0f", code);
  screen_end_line(screen);
}

void summary_clear(summary *summary) {
  for (size_t rank = 0; rank < SLOWEST_COUNT; rank++)
    json_decref(summary->slowest_requests[rank].event);
  json_decref(summary->open_requests);
  json_decref(summary->exit);
  *summary = (struct summary){0};
}

void summary_print(const summary *summary, const screen *screen) {
  screen_end_line(screen);
  put_label(screen, "summary");
  screen_put(screen, STYLE_PLAIN, 0, "%zu callback%s in %.0f turn%s", summary->shown,
             summary->shown == 1 ? "" : "s", summary->turns, summary->turns == 1 ? "" : "s");
  if (summary->folded)
    screen_put(screen, STYLE_DIM, 0, "; --internal shows %zu more", summary->folded);
  screen_end_line(screen);
  print_phases(summary, screen);
  print_slowest(summary, screen);
  print_delay(summary, screen);
  print_collections(summary, screen);
  print_requests(summary, screen);
  print_exit(summary, screen);
}
