#include "terminal_view.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "../message.h"
#include "fields.h"
#include "growth.h"
#include "summary.h"

enum { TURN_WIDTH = 4, TIME_WIDTH = 9, MAX_WIDTH = 34 };

/* The columns are made to fit this many of a track's first events, which are held back for that. */
enum { MEASURED_EVENTS = 10000 };

typedef struct widths {
  int phase, row, name, kind, place;
} widths;

/* How many like callbacks in a row are shown before the rest are only counted. */
enum { REPEATS_SHOWN = 4 };

/* Node counts whole milliseconds, from a time that may be stale. */
enum { TIMER_SLACK_US = 50000 };

/* Garbage collections that take less between two rows are only counted in the summary. */
enum { NOTABLE_COLLECTION_US = 5000 };

typedef struct terminal_view {
  sink sink;
  screen screen;
  bool shows_internal;
  const char *cut_words; /* for a callback or a wait that has no end */
  bool in_track;
  bool only_launches; /* the track is a package manager's */
  json_t *held;       /* NULL once the track's heading is out */
  widths widths;
  double pid, tid;
  json_t *process_name, *thread_name;
  uint32_t *rows; /* by callback id: its row or, if it is folded, that of its nearest ancestor */
  size_t rows_capacity, callbacks, last_row;
  json_t *last;           /* the last callback that was not folded */
  size_t repeats, unsaid; /* how many before it were like it; how many of all those have no row */
  double turn;            /* the last that a row has named */
  json_t *wait;           /* the last of the waits that have no row yet */
  double waited, wait_turn;
  double timers_until; /* when the last of the program's own timers is due */
  size_t collections;  /* of garbage, that have no row yet */
  double collecting;
  summary summary;
} terminal_view;

static void keep(json_t **slot, const json_t *value) {
  json_decref(*slot);
  *slot = json_incref((json_t *)value);
}

static const json_t *args_of(const json_t *event) { return json_object_get(event, "args"); }

static int name_column(const terminal_view *view) {
  return TURN_WIDTH + 2 + view->widths.phase + view->widths.row + 2;
}

static bool is_folded(const terminal_view *view, const json_t *args) {
  if (view->shows_internal) return false;
  if (view->only_launches && !field_is(args, "kind", "main")) return true;
  return json_is_true(json_object_get(args, "internal"));
}

static void print_heading(terminal_view *view) {
  const screen *screen = &view->screen;
  screen_end_line(screen);
  screen_put(screen, STYLE_BOLD, 0, "%s", text_field(view->process_name, "name"));
  screen_put(screen, STYLE_DIM, 0, "  (process %.0f", view->pid);
  if (!field_is(view->thread_name, "name", "main"))
    screen_put(screen, STYLE_DIM, 0, ", %s %.0f", text_field(view->thread_name, "name"), view->tid);
  if (*text_field(view->thread_name, "worker"))
    screen_put(screen, STYLE_DIM, 0, " “%s”", text_field(view->thread_name, "worker"));
  if (*text_field(view->thread_name, "file"))
    screen_put(screen, STYLE_DIM, 0, ", %s", text_field(view->thread_name, "file"));
  screen_put(screen, STYLE_DIM, 0, ")");
  screen_end_line(screen);
  screen_put(screen, STYLE_DIM, 0, "%*s  %-*s%*s  %-*s%-*s%-*s%*s%*s%*s", TURN_WIDTH, "turn",
             view->widths.phase, "phase", view->widths.row, "#", view->widths.name, "callback",
             view->widths.kind, "kind", view->widths.place, "scheduled at", (view->widths.row + 2),
             "from", TIME_WIDTH, "waited", TIME_WIDTH, "ran");
  screen_end_line(screen);
}

static void put_position(terminal_view *view, double turn, const char *phase, const char *queue) {
  const screen *screen = &view->screen;
  if (turn != view->turn) screen_put(screen, STYLE_PLAIN, -TURN_WIDTH, "%.0f", turn);
  screen_put(screen, STYLE_PLAIN, turn != view->turn ? 2 : TURN_WIDTH + 2, " ");
  view->turn = turn;
  screen_put(screen, *queue ? STYLE_DIM : style_of(phase), 0, "%s%s", phase, *queue ? "/" : "");
  int left = view->widths.phase - (int)strlen(phase) - (*queue != 0);
  screen_put(screen, style_of(queue), left > 0 ? left : 0, "%s", queue);
}

static size_t row_of(const terminal_view *view, const json_t *args, const char *key) {
  double id = number_field(args, key);
  return id > 0 && id < (double)view->rows_capacity ? view->rows[(size_t)id] : 0;
}

/* A long path gives way, as its end says most. */
static const char *short_place(const char *place) {
  for (const char *slash = NULL; strlen(place) >= MAX_WIDTH && (slash = strchr(place, '/'));)
    place = slash + 1;
  return place;
}

/* The package that the project's line has called. */
static void put_package(const screen *screen, const json_t *args) {
  static const char folder[] = "node_modules/";
  const char *name = NULL;
  for (const char *at = text_field(args, "at"); (at = strstr(at, folder));)
    name = at += strlen(folder);
  if (!name || !json_object_get(args, "projectAt")) return;
  size_t length = strcspn(name, "/");
  if (name[0] == '@' && name[length]) length += 1 + strcspn(name + length + 1, "/");
  screen_put(screen, STYLE_DIM, 0, "  via %.*s", (int)length, name);
}

static void print_callback(terminal_view *view, const json_t *event) {
  const screen *screen = &view->screen;
  const json_t *args = args_of(event);
  const char *listens = text_field(args, "event");
  bool internal = json_is_true(json_object_get(args, "internal"));
  put_position(view, number_field(args, "turn"), text_field(args, "phase"),
               text_field(args, "queue"));
  screen_put(screen, STYLE_DIM, -view->widths.row - 2, "%zu  ", view->last_row);
  screen_put(screen, internal ? STYLE_DIM : STYLE_BOLD, view->widths.name, "%s ",
             text_field(event, "name"));
  screen_put(screen, STYLE_PLAIN, view->widths.kind, "%s%s%s ", text_field(args, "kind"),
             *listens ? ":" : "", listens);
  screen_put(screen, STYLE_PLAIN, view->widths.place, "%s ", short_place(place_field(args)));
  size_t parent = row_of(view, args, "parent");
  screen_put(screen, STYLE_DIM, -(view->widths.row + 2), "%s%.0zu", parent ? "#" : "", parent);
  bool waited = json_object_get(args, "waited") != NULL;
  screen_put(screen, STYLE_DIM, -TIME_WIDTH, " %s",
             waited ? duration_of(number_field(args, "waited")).text : "");
  screen_put(screen, STYLE_PLAIN, -TIME_WIDTH, " %s", duration_of(number_field(event, "dur")).text);
  put_package(screen, args);
  if (*text_field(args, "waitedFor")) {
    const char *peer = text_field(args, "peer");
    screen_put(screen, STYLE_DIM, 0, "  awaited %s: %s%s%s",
               duration_of(number_field(args, "awaited")).text, text_field(args, "waitedFor"),
               *peer ? " " : "", peer);
  }
  if (json_is_true(json_object_get(args, "unfinished")))
    screen_put(screen, STYLE_WARNING, 0, "  (%s)", view->cut_words);
  screen_end_line(screen);
}

/* The last of a run of like callbacks always gets its row. */
static void print_unsaid(terminal_view *view) {
  if (view->unsaid > 1) {
    screen_put(&view->screen, STYLE_DIM, 0, "%*s… %zu more like it", name_column(view), "",
               view->unsaid - 1);
    screen_end_line(&view->screen);
  }
  if (view->unsaid) print_callback(view, view->last);
  view->unsaid = view->repeats = 0;
}

static void print_collections(terminal_view *view) {
  if (view->collecting >= NOTABLE_COLLECTION_US) {
    print_unsaid(view);
    screen_put(&view->screen, STYLE_DIM, 0, "%*s%s in %zu garbage collection%s", name_column(view),
               "", duration_of(view->collecting).text, view->collections,
               view->collections == 1 ? "" : "s");
    screen_end_line(&view->screen);
  }
  view->collections = 0;
  view->collecting = 0;
}

static void print_wait(terminal_view *view) {
  print_collections(view);
  if (!view->wait) return;
  print_unsaid(view);
  const json_t *args = args_of(view->wait);
  bool for_timer = field_is(args, "woke", "timer");
  put_position(view, view->wait_turn, "poll", "");
  screen_put(&view->screen, STYLE_DIM, 0, "%*swaited %s for %s", view->widths.row + 2, "",
             duration_of(view->waited).text, for_timer ? "a timer" : "I/O");
  double due = number_field(view->wait, "ts") + number_field(args, "timeout");
  bool is_own = view->shows_internal || due <= view->timers_until;
  if (!for_timer && json_object_get(args, "timeout") && is_own)
    screen_put(&view->screen, STYLE_DIM, 0, ", with a timer due in %s",
               duration_of(number_field(args, "timeout")).text);
  if (field_is(args, "woke", ""))
    screen_put(&view->screen, STYLE_WARNING, 0, "  (%s)", view->cut_words);
  screen_end_line(&view->screen);
  keep(&view->wait, NULL);
  view->waited = 0;
}

static bool alike(const json_t *one, const json_t *other) {
  static const char *const keys[] = {"at", "projectAt", "phase", "queue", "kind"};
  for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++)
    if (!field_is(args_of(one), keys[i], text_field(args_of(other), keys[i]))) return false;
  return field_is(one, "name", text_field(other, "name"));
}

/* Ids count up, so one far beyond the callbacks so far is not worth a table that large. */
static void note_row(terminal_view *view, const json_t *args, size_t row) {
  double id = number_field(args, "id");
  if (id < 1 || id > (double)(++view->callbacks + (1 << 20))) return;
  view->rows = grown(view->rows, &view->rows_capacity, (size_t)id + 1, sizeof *view->rows);
  view->rows[(size_t)id] = (uint32_t)row;
}

/* Gives its row, or 0 if it is folded. */
static size_t on_callback(terminal_view *view, const json_t *event) {
  const json_t *args = args_of(event);
  if (is_folded(view, args)) {
    note_row(view, args, row_of(view, args, "parent"));
    return 0;
  }
  print_wait(view);
  if (view->last && alike(event, view->last))
    view->repeats++;
  else
    print_unsaid(view);
  note_row(view, args, ++view->last_row);
  keep(&view->last, event);
  if (view->repeats < REPEATS_SHOWN)
    print_callback(view, event);
  else
    view->unsaid++;
  return view->last_row;
}

/* Also for an error or a note. */
static void on_output(terminal_view *view, const json_t *event) {
  bool is_note = field_is(event, "cat", "note");
  print_unsaid(view);
  const json_t *text = json_object_get(args_of(event), "text");
  const char *line = text_field(args_of(event), "text"), *end = line + json_string_length(text);
  while (line < end) {
    const char *line_end = memchr(line, '\n', (size_t)(end - line));
    if (!line_end) line_end = end;
    screen_put(&view->screen,
               field_is(event, "name", "stdout") || is_note ? STYLE_DIM : STYLE_WARNING, 0, "%*s%s",
               name_column(view), "", is_note ? "rondo: " : "│ ");
    screen_put_bytes(&view->screen, is_note ? STYLE_DIM : STYLE_PLAIN, line,
                     (size_t)(line_end - line));
    screen_end_line(&view->screen);
    line = line_end + 1;
  }
}

static void on_collection(terminal_view *view, const json_t *event) {
  view->collections++;
  view->collecting += number_field(event, "dur");
}

/* Waits with only folded callbacks between them make one row. */
static void on_wait(terminal_view *view, const json_t *event) {
  keep(&view->wait, event);
  view->waited += number_field(event, "dur");
  view->wait_turn = view->summary.turns;
}

/* V8 keeps a timer of its own, for which a reader would look in vain. */
static void on_schedule(terminal_view *view, const json_t *event) {
  const json_t *args = args_of(event);
  if (!field_is(args, "kind", "timer") || is_folded(view, args)) return;
  bool is_known = json_object_get(args, "delay") && !json_object_get(args, "repeats");
  double due = number_field(event, "ts") + number_field(args, "delay") + TIMER_SLACK_US;
  if (!is_known || due > view->timers_until) view->timers_until = is_known ? due : INFINITY;
}

static void show(terminal_view *view, const json_t *event) {
  const char *category = text_field(event, "cat");
  size_t row = strcmp(category, "callback") == 0 ? on_callback(view, event) : 0;
  if (strcmp(category, "request") == 0) row = row_of(view, args_of(event), "callback");
  if (strcmp(category, "error") == 0 || strcmp(category, "note") == 0) on_output(view, event);
  if (strcmp(category, "output") == 0) on_output(view, event);
  if (strcmp(category, "schedule") == 0) on_schedule(view, event);
  if (strcmp(category, "gc") == 0) on_collection(view, event);
  if (strcmp(category, "wait") == 0) on_wait(view, event);
  summary_add(&view->summary, event, row);
}

/* Makes room for a text, a second one after a sign, and the gap. */
static void widen(int *width, const char *text, const char *second) {
  size_t needed = strlen(text) + (*second ? strlen(second) + 1 : 0) + 2;
  if (needed > (size_t)*width) *width = needed < MAX_WIDTH ? (int)needed : MAX_WIDTH;
}

static void measure(terminal_view *view) {
  widths *widths = &view->widths;
  bool more_to_come = json_array_size(view->held) == MEASURED_EVENTS;
  *widths = (struct widths){.phase = 7, .name = 10, .kind = 6, .place = 14};
  if (more_to_come) *widths = (struct widths){.phase = 16, .name = 13, .kind = 11, .place = 14};
  size_t rows = view->last_row;
  for (size_t i = 0; i < json_array_size(view->held); i++) {
    const json_t *event = json_array_get(view->held, i), *args = args_of(event);
    if (!field_is(event, "cat", "callback") || is_folded(view, args)) continue;
    rows++;
    widen(&widths->phase, text_field(args, "phase"), text_field(args, "queue"));
    widen(&widths->name, text_field(event, "name"), "");
    widen(&widths->kind, text_field(args, "kind"), text_field(args, "event"));
    widen(&widths->place, short_place(place_field(args)), "");
  }
  widths->row = more_to_come ? 6 : snprintf(NULL, 0, "%02zu", rows);
}

static void release_held(terminal_view *view) {
  if (!view->held) return;
  measure(view);
  print_heading(view);
  for (size_t i = 0; i < json_array_size(view->held); i++)
    show(view, json_array_get(view->held, i));
  keep(&view->held, NULL);
}

static void end_track(terminal_view *view) {
  if (!view->in_track) return;
  release_held(view);
  print_unsaid(view);
  print_wait(view);
  summary_print(&view->summary, &view->screen);
  summary_clear(&view->summary);
  view->in_track = false;
  keep(&view->last, NULL);
}

/* Whoever traces `npm test` means the tests. The command is "node SCRIPT ARGS...". */
static bool is_package_manager(const char *command) {
  static const char *const patterns[] = {"*/np[mx]",  "*/np[mx]-cli.js", "*/yarn",
                                         "*/yarn.js", "*/pnpm",          "*/pnpm.cjs"};
  char script[PATH_MAX] = "";
  const char *word = command + strcspn(command, " ");
  if (*word) snprintf(script, sizeof script, "%.*s", (int)strcspn(word + 1, " "), word + 1);
  for (size_t i = 0; i < sizeof patterns / sizeof patterns[0]; i++)
    if (fnmatch(patterns[i], script, 0) == 0) return true;
  return false;
}

static void begin_track(terminal_view *view, const json_t *event) {
  view->pid = number_field(event, "pid");
  view->tid = number_field(event, "tid");
  view->turn = -1;
  view->timers_until = 0;
  view->in_track = true;
  view->only_launches = is_package_manager(text_field(view->process_name, "name"));
  view->held = json_array();
}

static void on_event(sink *self, const json_t *event) {
  terminal_view *view = (terminal_view *)self;
  if (number_field(event, "tid") != view->tid || number_field(event, "pid") != view->pid)
    end_track(view);
  if (field_is(event, "ph", "M")) {
    if (field_is(event, "name", "process_name")) keep(&view->process_name, args_of(event));
    if (field_is(event, "name", "thread_name")) keep(&view->thread_name, args_of(event));
    return;
  }
  if (!view->in_track) begin_track(view, event);
  if (view->held)
    json_array_append(view->held, (json_t *)event);
  else
    show(view, event);
  if (json_array_size(view->held) == MEASURED_EVENTS) release_held(view);
}

static void print_left_out(const screen *screen, const json_t *about) {
  const json_t *sentences = json_object_get(about, "leftOut");
  for (size_t i = 0; i < json_array_size(sentences); i++) {
    const char *sentence = json_string_value(json_array_get(sentences, i));
    screen_put(screen, STYLE_WARNING, 0, "rondo: %s", sentence ? sentence : "");
    screen_end_line(screen);
  }
}

/* Why the flight recorder saved the file, and what its longest callback did. */
static void print_occasion(const screen *screen, const json_t *about) {
  const char *line = text_field(json_object_get(about, "recorded"), "text");
  if (*line) screen_end_line(screen);
  while (*line) {
    size_t length = strcspn(line, "\n");
    screen_put_bytes(screen, STYLE_PLAIN, line, length);
    screen_end_line(screen);
    line += length + (line[length] != 0);
  }
}

static int finish(sink *self, const json_t *about) {
  terminal_view *view = (terminal_view *)self;
  end_track(view);
  const char *signal = text_field(json_object_get(about, "exit"), "signal");
  if (*signal) {
    screen_put(&view->screen, STYLE_WARNING, 0, "The command was ended by %s.", signal);
    screen_end_line(&view->screen);
  }
  print_occasion(&view->screen, about);
  print_left_out(&view->screen, about);
  int status = fflush(view->screen.file) == 0 || errno == EPIPE
                   ? 0
                   : complain(EXIT_OWN_FAILURE, "cannot write the trace: %s", strerror(errno));
  json_decref(view->process_name);
  json_decref(view->thread_name);
  free(view->rows);
  free(view);
  return status;
}

sink *terminal_view_create(FILE *file, bool shows_internal, bool is_flight) {
  terminal_view *view = grown(NULL, &(size_t){0}, 1, sizeof *view);
  view->sink = (sink){.event = on_event, .finish = finish, .needs = NEEDS_PHASES};
  view->screen = screen_of(file);
  view->shows_internal = shows_internal;
  view->cut_words = is_flight ? "the recording ends here" : "the program ended here";
  return &view->sink;
}

static void ignore_event(sink *self, const json_t *event) { (void)self, (void)event; }

static int warn(sink *self, const json_t *about) {
  (void)self;
  screen screen = screen_of(stderr);
  print_left_out(&screen, about);
  return 0;
}

sink *warning_view_create(void) {
  static sink view = {.event = ignore_event, .finish = warn};
  return &view;
}
