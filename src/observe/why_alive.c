/* What keeps a loop alive: the things that rondo_loop_alive counts, one by one. */
#include <limits.h>
#include <rondo/guard.h>
#include <stdlib.h>
#include <string.h>

#include "loop/handle.h"
#include "observe/engine.h"
#include "observe/handle_words.h"
#include "observe/json.h"
#include "observe/notice.h"
#include "observe/places.h"
#include "observe/symbol.h"

enum { CACHED_SYMBOLS = 127, MAX_LINES = 50, LINES_FOR_A_PLACE = 3 };

typedef struct listing {
  rondo_loop *loop;
  rondo_reason_fn visit;
  void *context;
  bool engine_lists;
  int count;
  struct {
    const void *address;
    symbol symbol;
  } cache[CACHED_SYMBOLS];
} listing;

static const symbol *symbol_at(listing *listing, const void *address) {
  size_t slot = (uintptr_t)address % CACHED_SYMBOLS;
  if (listing->cache[slot].address != address) symbol_find(&listing->cache[slot].symbol, address);
  listing->cache[slot].address = address;
  return &listing->cache[slot].symbol;
}

/* A callback that ends in a call of rondo leaves no frame. Those further out are the run's. */
static const char *place_in_words(listing *listing, const place *place) {
  if (!place) return "";
  if (place->text) return place->text;
  for (size_t i = 0; i < PLACE_FRAMES && place->frames[i]; i++) {
    const symbol *frame = symbol_at(listing, (char *)place->frames[i] - 1); /* inside the call */
    if (frame->runs_loop) break;
    if (!frame->is_rondo) return frame->text;
  }
  const symbol *callback = place->callback ? symbol_at(listing, (void *)place->callback) : NULL;
  return callback && !callback->is_rondo ? callback->text : "";
}

static void pass_on(void *context, const rondo_reason *reason) {
  listing *listing = context;
  listing->count++;
  listing->visit(listing->context, reason);
}

static void add(listing *listing, rondo_kind kind, const char *what, const place *place) {
  pass_on(listing,
          &(rondo_reason){sizeof(rondo_reason), kind, what, place_in_words(listing, place)});
}

static void add_handle(listing *listing, const rondo_handle *handle) {
  if (!handle->active || !handle->referenced) return;
  rondo_kind kind = handle->type->kind;
  const place *place = place_of(listing->loop, handle->from);
  bool is_internal = kind == RONDO_KIND_HOOK || kind == RONDO_KIND_WAKEUP;
  if (listing->engine_lists && is_internal && !(place && place->text)) return;
  char what[PATH_MAX];
  handle_in_words(handle, what, sizeof what);
  add(listing, kind, what, place);
}

static void add_record(void *context, const rondo_timer *record) {
  listing *listing = context;
  if (!record->referenced) return;
  bool is_immediate = record->kind == RONDO_KIND_IMMEDIATE;
  uint64_t now = rondo_clock() / RONDO_TIMER_GRAIN, due = record->entry.expiry;
  rondo_time left = due > now ? (due - now) * RONDO_TIMER_GRAIN : 0;
  char what[64] = "immediate";
  if (record->repeats)
    snprintf(what, sizeof what, "interval of %s", duration_in_words(record->delay).text);
  else if (!is_immediate && due - now < LONGEST_DELAY / RONDO_TIMER_GRAIN)
    snprintf(what, sizeof what, "timer, due in %s", duration_in_words(left).text);
  else if (!is_immediate)
    snprintf(what, sizeof what, "timer, %s", due > now ? "never due" : "due now");
  add(listing, is_immediate ? RONDO_KIND_IMMEDIATE : RONDO_KIND_TIMER, what,
      place_of(listing->loop, record->from));
}

static const char *operation_in_words(rondo_kind kind) {
  if (kind == RONDO_KIND_FILE) return "file operation";
  if (kind == RONDO_KIND_LOOKUP) return "name lookup";
  if (kind == RONDO_KIND_WORK || kind == RONDO_KIND_RANDOM) return "work in the pool";
  return rondo_kind_name(kind);
}

static void add_operations(listing *listing) {
  size_t left = listing->loop->operations, count = 0;
  LIST_EACH (node, &listing->loop->closing) {
    add(listing, RONDO_KIND_CLOSE, "close", NULL);
    if (left) left--;
  }
  const place *all = places_all(listing->loop, &count);
  for (size_t i = 0; i < count; i++) {
    if (!all[i].is_pending) continue;
    add(listing, all[i].kind, operation_in_words(all[i].kind), &all[i]);
    if (left) left--;
  }
  for (; left; left--) add(listing, RONDO_KIND_NONE, "operation", NULL);
}

static void add_all(listing *listing) {
  LIST_EACH (node, &listing->loop->handles)
    add_handle(listing, CONTAINER_OF(node, rondo_handle, closing.link));
  if (!listing->engine_lists) timers_visit(listing->loop, add_record, listing);
  add_operations(listing);
}

int rondo_why_alive(rondo_loop *loop, rondo_reason_fn visit, void *context) {
  int error = visit ? loop_check(loop) : -EINVAL;
  if (error) return error;
  listing *listing = calloc(1, sizeof *listing);
  if (!listing) return -ENOMEM;
  const rondo_engine *engine = engine_of(loop);
  listing->loop = loop;
  listing->visit = visit;
  listing->context = context;
  listing->engine_lists = engine && engine->list;
  add_all(listing);
  if (engine && engine->list) engine->list(engine->context, pass_on, listing);
  /* What was taken for the engine's own plumbing may be an addon's own. */
  if (listing->engine_lists && !listing->count) {
    listing->engine_lists = false;
    add_all(listing);
  }
  int count = listing->count;
  free(listing);
  return count;
}

/* Things of one kind from one place are folded, so that a thousand connections hide no timer. */
typedef struct group {
  rondo_kind kind;
  char *where;
  char *whats[LINES_FOR_A_PLACE];
  size_t count;
} group;

typedef struct groups {
  group all[MAX_LINES];
  size_t count, left_out;
} groups;

static void add_to_group(void *context, const rondo_reason *reason) {
  groups *groups = context;
  group *it = groups->all, *end = it + groups->count;
  while (it < end && (it->kind != reason->kind || strcmp(it->where, reason->where) != 0)) it++;
  if (it == end) {
    char *where = groups->count < MAX_LINES ? strdup(reason->where) : NULL;
    if (!where) {
      groups->left_out++;
      return;
    }
    groups->all[groups->count++] = (group){.kind = reason->kind, .where = where};
  }
  if (it->count < LINES_FOR_A_PLACE) it->whats[it->count] = strdup(reason->what);
  it->count++;
}

static void print_group(FILE *text, const group *it) {
  size_t lines = it->count > LINES_FOR_A_PLACE ? 1 : it->count;
  for (size_t i = 0; i < lines; i++) {
    fprintf(text, "  %s", it->whats[i] ? it->whats[i] : rondo_kind_name(it->kind));
    if (lines < it->count) fprintf(text, " and %zu more", it->count - lines);
    fprintf(text, "%s%s\n", *it->where ? ", made at " : "", it->where);
  }
}

static void print_words(FILE *text, const groups *groups) {
  fputs(groups->count ? " is kept alive by:\n" : " has nothing that keeps it alive\n", text);
  for (size_t i = 0; i < groups->count; i++) print_group(text, &groups->all[i]);
  if (groups->left_out) fprintf(text, "  and %zu more from other places\n", groups->left_out);
}

static void print_json(FILE *text, const groups *groups) {
  fputs(",\"alive\":[", text);
  for (size_t i = 0; i < groups->count; i++) {
    const group *it = &groups->all[i];
    fprintf(text, "%s{\"count\":%zu", i ? "," : "", it->count);
    json_put_text(text, "kind", rondo_kind_name(it->kind));
    json_put_text(text, "what", it->whats[0]);
    json_put_text(text, "at", it->where);
    fputc('}', text);
  }
  fprintf(text, "],\"leftOut\":%zu", groups->left_out);
}

static int print_groups(const rondo_loop *loop, const groups *groups, int fd) {
  notice notice;
  if (!notice_begin(&notice, "why-alive", engine_name(loop))) return -ENOMEM;
  (notice.is_json ? print_json : print_words)(notice.text, groups);
  return notice_send(&notice, fd);
}

int rondo_print_why_alive(rondo_loop *loop, int fd) {
  groups groups = {0};
  int result = rondo_why_alive(loop, add_to_group, &groups);
  if (result >= 0) result = print_groups(loop, &groups, fd);
  for (size_t i = 0; i < groups.count; i++) {
    free(groups.all[i].where);
    for (size_t j = 0; j < LINES_FOR_A_PLACE; j++) free(groups.all[i].whats[j]);
  }
  return result;
}
