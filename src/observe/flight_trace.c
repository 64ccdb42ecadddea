#include "observe/flight_trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "observe/json.h"
#include "observe/notice.h"
#include "observe/recorder.h"
#include "observe/stall.h"
#include "os/monotonic.h"

#define LONGEST_PAST (30 * RONDO_SECOND)

enum { MICROSECOND = 1000 };

typedef struct writer {
  FILE *out;
  rondo_time zero, now;
  int pid;
  const flight *flight;
  size_t marks_done;
  uint32_t callback; /* the id of the last */
  rondo_time callback_end;
  rondo_time longest; /* of the callbacks that were sampled */
  char *longest_note;
} writer;

/* An enclosing span comes first, and one that has ended before its copy that has not. */
static int by_begin(const void *left, const void *right) {
  const span *a = left, *b = right;
  if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
  if (a->facts.type != b->facts.type) return a->facts.type - b->facts.type;
  return (a->end < b->end) - (a->end > b->end);
}

/* Leaves the event's "args" open. An `end` of 0 makes it an instant. */
static void begin_event(const writer *it, const char *name, const char *category, rondo_time begin,
                        rondo_time end) {
  fputs(",\n{\"name\":", it->out);
  json_write_text(it->out, name, strlen(name));
  fprintf(it->out, ",\"cat\":\"%s\",\"ph\":%s,\"pid\":%d,\"tid\":%d", category,
          end ? "\"X\"" : "\"i\",\"s\":\"t\"", it->pid, it->flight->tid);
  json_put_time(it->out, "ts", begin - it->zero, MICROSECOND);
  if (end) json_put_time(it->out, "dur", end - begin, MICROSECOND);
  fputs(",\"args\":{", it->out);
}

static void begin_instant(const writer *it, const char *name, const char *category,
                          rondo_time time) {
  begin_event(it, name, category, time, 0);
  fprintf(it->out, "\"callback\":%" PRIu32, it->callback);
}

static void write_mark(const writer *it, const mark *mark) {
  const culprit *what = &mark->what;
  if (mark->is_error) {
    begin_instant(it, what->callback, "error", mark->time);
    json_put_text(it->out, "text", what->stack);
  } else {
    char *located = it->flight->locate ? it->flight->locate(what->stack) : NULL;
    begin_instant(it, "sample", "sample", mark->time);
    json_put_time(it->out, "covers", what->time, MICROSECOND);
    json_put_text(it->out, "request", what->request);
    json_put_lines(it->out, "stack", located ? located : what->stack);
    free(located);
  }
  fputs("}}", it->out);
}

/* Those whose callback has left the ring are left out. */
static void write_marks_before(writer *it, rondo_time time) {
  for (; it->marks_done < it->flight->mark_count; it->marks_done++) {
    const mark *next = &it->flight->marks[it->marks_done];
    if (next->time >= time) return;
    if (next->time >= it->zero && next->time <= it->callback_end) write_mark(it, next);
  }
}

static culprits culprits_until(const writer *it, rondo_time end) {
  profile profile = {0};
  const flight *flight = it->flight;
  for (size_t i = it->marks_done; i < flight->mark_count && flight->marks[i].time <= end; i++) {
    rondo_sample sample = sample_from(&flight->marks[i].what);
    if (!flight->marks[i].is_error) profile_add(&profile, &sample, flight->marks[i].what.time);
  }
  culprits found = culprits_find(&profile, flight->locate, 5 * LONG_CALLBACK);
  profile_clear(&profile);
  return found;
}

static void write_note(writer *it, const culprits *found, rondo_time begin, rondo_time end) {
  char *note = NULL;
  size_t size = 0;
  FILE *text = open_memstream(&note, &size);
  if (!text) return;
  fprintf(text, "ran for %s:", duration_in_words(end - begin).text);
  for (size_t i = 0; i < found->count; i++) culprit_print(text, "", &found->all[i]);
  fclose(text);
  begin_instant(it, "long callback", "note", begin);
  json_put_text(it->out, "text", note);
  fputs("}}", it->out);
  bool is_longest = end - begin > it->longest;
  free(is_longest ? it->longest_note : note);
  if (is_longest) it->longest = end - begin, it->longest_note = note;
}

/* Only a callback that was sampled has a name of its own. */
static void write_callback(writer *it, const span *span, rondo_time begin, rondo_time end) {
  rondo_kind kind = span->facts.kind;
  const char *kind_name = kind ? rondo_kind_name(kind) : "main";
  culprits found = culprits_until(it, end);
  bool is_named = found.count && *found.all[0].callback;
  begin_event(it, is_named ? found.all[0].callback : kind_name, "callback", begin, end);
  it->callback_end = end;
  fprintf(it->out, "\"id\":%" PRIu32 ",\"turn\":%" PRIu32 ",\"phase\":\"%s\",\"kind\":\"%s\"",
          ++it->callback, span->facts.turn, rondo_phase_name(span->facts.phase), kind_name);
  if (kind == RONDO_KIND_TICK || kind == RONDO_KIND_MICROTASK)
    json_put_text(it->out, "queue", kind_name);
  fputs(span->end ? "}}" : ",\"unfinished\":true}}", it->out);
  if (is_named) write_note(it, &found, begin, end);
  culprits_free(&found);
}

static void write_span(writer *it, const span *span) {
  span_facts facts = span->facts;
  rondo_time begin = span->begin < it->zero ? it->zero : span->begin;
  rondo_time end = span->end ? span->end : it->now;
  if (end < begin) return;
  write_marks_before(it, begin);
  if (facts.type == SPAN_CALLBACK) {
    write_callback(it, span, begin, end);
  } else if (facts.type == SPAN_COLLECTION) {
    bool is_young = facts.kind == RONDO_COLLECTION_YOUNG;
    begin_event(it, is_young ? "minor collection" : "major collection", "gc", begin, end);
    fputs("}}", it->out);
  } else if (facts.type == SPAN_PHASE) {
    begin_event(it, rondo_phase_name(facts.phase), "phase", begin, end);
    fprintf(it->out, "\"turn\":%" PRIu32 "}}", facts.turn);
  } else {
    begin_event(it, "wait", "wait", begin, end);
    fprintf(it->out, "\"turn\":%" PRIu32 ",\"why\":\"%s\"", facts.turn,
            facts.kind ? "timer" : "io");
    if (span->end) json_put_text(it->out, "woke", facts.found_io ? "io" : "timer");
    fputs("}}", it->out);
  }
}

static void write_name(const writer *it, const char *of, const char *name) {
  fprintf(it->out, "{\"name\":\"%s\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":", of,
          it->pid, it->flight->tid);
  json_write_text(it->out, name, strlen(name));
  fputs("}}", it->out);
}

static void write_flight(writer *it, const flight *flight) {
  fputs(it->flight ? ",\n" : "\n", it->out);
  it->flight = flight;
  it->marks_done = it->callback_end = 0;
  write_name(it, "process_name", program_invocation_short_name);
  fputs(",\n", it->out);
  write_name(it, "thread_name",
             flight->tid == it->pid ? "main"
             : *flight->name        ? "worker"
                                    : "thread");
  for (const span *each = flight->spans; each < flight->spans + flight->span_count; each++) {
    if (ferror(it->out)) return;
    bool is_copy = each > flight->spans && each[-1].begin == each->begin &&
                   each[-1].facts.type == each->facts.type;
    if (!is_copy) write_span(it, each);
  }
  write_marks_before(it, RONDO_NEVER);
}

/* The past that is saved reaches back to the start of a callback that is longer. */
static rondo_time sort_and_find_zero(flight *first, rondo_time now) {
  rondo_time zero = now, horizon = now > LONGEST_PAST ? now - LONGEST_PAST : 0;
  for (flight *it = first; it; it = it->next) {
    if (it->spans) qsort(it->spans, it->span_count, sizeof *it->spans, by_begin);
    for (const span *each = it->spans; each < it->spans + it->span_count; each++) {
      if (each->end && each->end < horizon) continue;
      bool is_whole = each->begin > horizon || each->facts.type == SPAN_CALLBACK;
      rondo_time begin = is_whole ? each->begin : horizon;
      if (begin < zero) zero = begin;
    }
  }
  return zero;
}

/* The command is only its program, since arguments may hold secrets. */
static void write_about(const writer *it, const flight_occasion *occasion) {
  char *text = NULL;
  if (asprintf(&text, "The flight recorder saved these last %s at %s, on %s.%s%s",
               duration_in_words(it->now - it->zero).text, occasion->date, occasion->words,
               it->longest_note ? " The longest callback " : "",
               it->longest_note ? it->longest_note : "") < 0)
    text = NULL;
  fputs("\n],\n\"displayTimeUnit\":\"ms\",\n\"rondo\":{\"format\":1,\"command\":[", it->out);
  json_write_text(it->out, program_invocation_short_name, strlen(program_invocation_short_name));
  fprintf(it->out, "],\"version\":\"%s\",\"sources\":{},\"leftOut\":[]", rondo_version());
  if (occasion->fatal_signal)
    fprintf(it->out, ",\"exit\":{\"signal\":\"%s\"}", occasion->fatal_signal);
  fprintf(it->out, ",\"recorded\":{\"reason\":\"%s\"", occasion->reason);
  json_put_text(it->out, "time", occasion->date);
  json_put_text(it->out, "text", text);
  fputs("}}}\n", it->out);
  free(text);
}

void flight_trace_write(FILE *out, const flight_occasion *occasion) {
  flight *first = flights_copy();
  writer it = {.out = out, .now = monotonic_now(), .pid = getpid()};
  it.zero = sort_and_find_zero(first, it.now);
  fputs("{\"traceEvents\":[", out);
  for (const flight *each = first; each; each = each->next) write_flight(&it, each);
  write_about(&it, occasion);
  free(it.longest_note);
  flights_free(first);
}
