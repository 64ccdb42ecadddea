#include "observe/stall.h"

#include <string.h>
#include <unistd.h>

#include "observe/notice.h"

/* One step is no chain: a short callback may be followed by a long tick. */
enum { STEPS_OF_A_CHAIN = 2 };

void profile_add(stall_profile *profile, const rondo_sample *sample) {
  /* The first has only a sample from before the stall to compare with. */
  if (profile->samples++ && sample->progress <= RONDO_STALL_BATCH)
    profile->progress[sample->progress]++;
  if (!sample->callback && *profile->callback) return;
  snprintf(profile->callback, sizeof profile->callback, "%s",
           sample->callback ? sample->callback : "");
  snprintf(profile->stack, sizeof profile->stack, "%s", sample->stack ? sample->stack : "");
}

rondo_stall_cause profile_cause(const stall_profile *profile) {
  const unsigned *seen = profile->progress;
  unsigned queued = seen[RONDO_STALL_TICKS] + seen[RONDO_STALL_PROMISES];
  if (queued + seen[RONDO_STALL_BATCH] < STEPS_OF_A_CHAIN) return RONDO_STALL_CALLBACK;
  if (seen[RONDO_STALL_BATCH] >= queued) return RONDO_STALL_BATCH;
  return seen[RONDO_STALL_PROMISES] > seen[RONDO_STALL_TICKS] ? RONDO_STALL_PROMISES
                                                              : RONDO_STALL_TICKS;
}

void profile_reset(stall_profile *profile) {
  *profile = (struct stall_profile){.samples = profile->samples};
}

static void print_cause(FILE *text, const rondo_stall *stall, bool has_engine) {
  static const char *const causes[] = {
      [RONDO_STALL_CALLBACK] = "a long callback",
      [RONDO_STALL_TICKS] = "a chain of ticks",
      [RONDO_STALL_PROMISES] = "a chain of promises or other microtasks",
      [RONDO_STALL_BATCH] = "many callbacks in a row",
  };
  if (stall->phase == RONDO_PHASE_NONE)
    fputs(" in the main code", text);
  else
    fprintf(text, " in the %s phase", rondo_phase_name(stall->phase));
  bool unanswered = has_engine && !*stall->stack;
  fprintf(text, ", by %s", unanswered ? "a call of native code" : causes[stall->cause]);
  if (*stall->callback) fprintf(text, ": %s", stall->callback);
  if (unanswered && !stall->ended) fputs("; its line follows when it returns", text);
  for (const char *line = stall->stack; *line;) {
    int length = (int)strcspn(line, "\n");
    fprintf(text, "\n    at %.*s", length, line);
    line += length + (line[length] == '\n');
  }
}

void stall_warn(const rondo_stall *stall, const stall_warning *warning) {
  notice notice;
  if (!notice_begin(&notice, "watchdog", warning->part)) return;
  bool only_ends = stall->ended && warning->repeated;
  const char *verb = only_ends      ? "went on after"
                     : stall->ended ? "was blocked for"
                                    : "has been blocked for";
  fprintf(notice.text, " %s %s", verb, duration_in_words(stall->duration).text);
  if (!only_ends) print_cause(notice.text, stall, warning->has_engine);
  fputc('\n', notice.text);
  notice_send(&notice, STDERR_FILENO);
}
