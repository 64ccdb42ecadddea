#include "observe/stall.h"

#include <string.h>
#include <unistd.h>

#include "observe/json.h"
#include "observe/notice.h"

enum { SHOWN_FRAMES = 8 };

static const char *const causes[] = {
    [RONDO_STALL_CALLBACK] = "a long callback",
    [RONDO_STALL_TICKS] = "a chain of ticks",
    [RONDO_STALL_PROMISES] = "a chain of promises or other microtasks",
    [RONDO_STALL_BATCH] = "many callbacks in a row",
    [RONDO_STALL_NATIVE] = "a call of native code",
    [RONDO_STALL_COLLECTION] = "garbage collection",
};

static void print_stack(FILE *text, const char *line) {
  for (int shown = 0; *line && shown < SHOWN_FRAMES; shown++) {
    int length = (int)strcspn(line, "\n");
    fprintf(text, "\n    at %.*s", length, line);
    line += length + (line[length] == '\n');
  }
}

static void print_request(FILE *text, const char *request) {
  if (*request) fprintf(text, ", while serving %s", request);
}

void culprit_print(FILE *text, const char *prefix, const culprit *it) {
  fprintf(text, "\n  %s%s in %s", prefix, duration_in_words(it->time).text,
          *it->callback ? it->callback
          : it->native  ? "native code, called from a line that is not known"
                        : "the runtime's own code");
  print_request(text, it->request);
  print_stack(text, it->stack);
}

/* A fifth of a stall is worth a word, where it is not the cause. */
static void print_collecting(FILE *text, const rondo_stall *stall) {
  if (stall->collecting >= stall->duration / 5)
    fprintf(text, " (%s of it garbage collection)", duration_in_words(stall->collecting).text);
}

static void print_warning(FILE *text, const rondo_stall *stall, const culprits *culprits) {
  fprintf(text, " %s %s", stall->ended ? "was blocked for" : "has been blocked for",
          duration_in_words(stall->duration).text);
  if (stall->cause != RONDO_STALL_COLLECTION) print_collecting(text, stall);
  if (stall->phase == RONDO_PHASE_NONE)
    fputs(" in the main code", text);
  else
    fprintf(text, " in the %s phase", rondo_phase_name(stall->phase));
  print_request(text, stall->request);
  fprintf(text, ", by %s", causes[stall->cause]);
  if (*stall->callback) fprintf(text, ": %s", stall->callback);
  if (stall->cause == RONDO_STALL_NATIVE && !*stall->stack && !stall->ended)
    fputs("; its line follows when it returns", text);
  print_stack(text, stall->stack);
  for (size_t i = 0; i < culprits->count; i++)
    if (culprits->all[i].stack != stall->stack) culprit_print(text, "and ", &culprits->all[i]);
  fputc('\n', text);
}

static void print_end(FILE *text, const rondo_stall *stall, const stall_warning *warning) {
  fprintf(text, " went on after %s", duration_in_words(stall->duration).text);
  print_collecting(text, stall);
  if (warning->has_news || warning->culprits->count > 1)
    for (size_t i = 0; i < warning->culprits->count; i++)
      culprit_print(text, "", &warning->culprits->all[i]);
  fputc('\n', text);
}

static void print_json(FILE *text, const rondo_stall *stall, const culprits *culprits) {
  fprintf(text, ",\"ended\":%s", stall->ended ? "true" : "false");
  json_put_time(text, "blockedMs", stall->duration, RONDO_MILLISECOND);
  json_put_time(text, "collectingMs", stall->collecting, RONDO_MILLISECOND);
  json_put_text(text, "phase", rondo_phase_name(stall->phase));
  json_put_text(text, "cause", causes[stall->cause]);
  fputs(",\"culprits\":[", text);
  for (size_t i = 0; i < culprits->count; i++) {
    const culprit *it = &culprits->all[i];
    fprintf(text, "%s{\"native\":%s", i ? "," : "", it->native ? "true" : "false");
    json_put_time(text, "ms", it->time, RONDO_MILLISECOND);
    json_put_text(text, "callback", it->callback);
    json_put_text(text, "request", it->request);
    json_put_lines(text, "stack", it->stack);
    fputc('}', text);
  }
  fputc(']', text);
}

void stall_warn(const rondo_stall *stall, const stall_warning *warning) {
  notice notice;
  if (!notice_begin(&notice, "watchdog", warning->part)) return;
  if (notice.is_json)
    print_json(notice.text, stall, warning->culprits);
  else if (stall->ended && warning->repeated)
    print_end(notice.text, stall, warning);
  else
    print_warning(notice.text, stall, warning->culprits);
  notice_send(&notice, STDERR_FILENO);
}
