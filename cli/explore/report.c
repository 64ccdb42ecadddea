/* What explore prints. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../message.h"
#include "../tests/records.h"
#include "../trace/fields.h"
#include "excerpt.h"
#include "exploration.h"
#include "replay_command.h"
#include "test_report.h"
#include "words.h"

enum { MAX_SHOWN = 10, MAX_NOISY_SHOWN = 2, SECONDS_PER_LINE = 60 };

static bool progress_is_shown;

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

/* A log gets a line now and then; a terminal, one that changes. */
void progress_show(const exploration *self, const char *activity) {
  static time_t logged;
  bool is_terminal = isatty(STDERR_FILENO);
  if (!logged) logged = time(NULL);
  if (!is_terminal && (self->as_json || time(NULL) - logged < SECONDS_PER_LINE)) return;
  logged = time(NULL);
  size_t failed = self->suite.count - suite_count(&self->suite, TEST_PASSED);
  size_t found = self->by_test ? failed : self->outcome_count;
  fprintf(stderr, "%srondo: %s, %u of %u runs, %zu %s%s%s", is_terminal ? "\r" : "", activity,
          self->runs, self->search.runs, found, self->by_test ? "failed test" : "outcome",
          plural(found), is_terminal ? "\033[K" : "\n");
  progress_is_shown = is_terminal;
}

void progress_clear(void) {
  if (progress_is_shown) fputs("\r\033[K", stderr);
  progress_is_shown = false;
}

static void print_ending(FILE *to, const trial *first) {
  if (first->hung)
    fprintf(to, "hung, and was ended after %.1f s", (double)first->taken / RONDO_SECOND);
  else if (first->signal)
    fprintf(to, "killed by SIG%s",
            sigabbrev_np(first->signal) ? sigabbrev_np(first->signal) : "RT");
  else
    fprintf(to, "exit %d", first->code);
}

static void print_outputs(FILE *to, const exploration *self, const outcome *shown) {
  const trial *usual = &self->outcomes->first,
              *own = shown->shrunk.done ? &shown->shrunk : &shown->first;
  bool is_first = shown == self->outcomes;
  if (is_first && (!self->by_exit || own->code)) print_excerpt(to, "Output", &own->out, NULL);
  if (!is_first) print_excerpt(to, "Output, against the usual", &own->out, &usual->out);
  if (own->code) print_excerpt(to, "Errors", &own->err, NULL);
}

static void print_outcome(FILE *to, const exploration *self, const outcome *shown) {
  bool is_usual = shown->first.is_usual;
  fprintf(to, "\nOutcome %td%s: ", shown - self->outcomes + 1, is_usual ? ", the usual one" : "");
  print_ending(to, &shown->first);
  if (self->by_test) fputs(" though no test failed", to);
  fprintf(to, ", in %u run%s", shown->count, plural(shown->count));
  if (!is_usual) fprintf(to, ", first in run %d", shown->first.number + 1);
  fputc('\n', to);
  print_outputs(to, self, shown);
  if (shown->explanation && *shown->explanation)
    fprintf(to, "  It comes when\n%s", shown->explanation);
  if (shown->is_unsteady || (shown->explanation && !*shown->explanation)) {
    fprintf(to, "  %s, so it depends on what a schedule does not control: ",
            shown->is_unsteady ? "It did not come again" : "The usual order gives it too");
    print_uncontrolled(to, shown->marks);
    fputs(".\n", to);
  }
  if (!is_usual && !shown->explanation && !shown->is_unsteady)
    fputs("  No reason was found.\n", to);
  char *command = replay_command(&self->command, shown->token, NULL);
  fprintf(to, "  Replay: %s\n", command);
  free(command);
}

void print_outcomes(FILE *to, const exploration *self) {
  size_t most = outputs_are_noisy(self) ? MAX_NOISY_SHOWN : MAX_SHOWN, hidden = 0;
  for (size_t i = 0; i < self->outcome_count; i++) {
    const outcome *each = &self->outcomes[i];
    if (!outcome_is_shown(self, each)) continue;
    if (i < most || each->explanation || each->is_unsteady)
      print_outcome(to, self, each);
    else
      hidden++;
  }
  if (hidden) fprintf(to, "\n%zu more outcome%s; --json lists them all.\n", hidden, plural(hidden));
}

static bool has_cut_output(const exploration *self) {
  for (size_t i = 0; i < self->outcome_count; i++)
    if (self->outcomes[i].first.out.total > self->outcomes[i].first.out.size) return true;
  return false;
}

static bool has_unread_input(void) {
  struct stat input;
  int size = 0;
  return fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)) &&
         ioctl(STDIN_FILENO, FIONREAD, &size) == 0 && size > 0;
}

static void print_advice(const exploration *self, FILE *to) {
  if (has_unread_input())
    fputs(
        "rondo: The runs got no input, since a pipe can be read only once. Give stdin from a file, "
        "with <.\n",
        to);
  if (self->usual_code && (!self->by_test || suite_count(&self->suite, TEST_FAILING)))
    fputs(
        "rondo: The usual order fails too. If the command passes by itself, it may count on real "
        "time: on the virtual clock a callback takes none, however long it computes.\n",
        to);
  if (outputs_are_noisy(self) || (outputs_may_be_noisy(self) && self->outcome_count > MAX_SHOWN))
    fputs(
        "rondo: Many runs printed something new, as when the output has timings in it. "
        "--by exit groups runs by their exit status alone.\n",
        to);
  if (self->runs_collide)
    fputs(
        "rondo: A run ended otherwise beside another than it ever did alone, perhaps over a port "
        "or a file. So the rest ran one at a time, as with --jobs 1.\n",
        to);
  if (self->marks & RONDO_WORLD_CROWDED)
    fputs("rondo: More than 256 loops ran at once. The order of the further ones was not chosen.\n",
          to);
  if (self->marks & RONDO_WORLD_OVERFLOW)
    fputs(
        "rondo: A run made more than 262,144 choices. The later ones are replayed, but not "
        "checked, shrunk or explained.\n",
        to);
  if (has_cut_output(self))
    fputs(
        "rondo: A run printed more than 16 MiB. All of it was compared, but only that much is "
        "shown.\n",
        to);
  if (self->hangs && !self->timeout)
    fputs(
        "rondo: A run counts as hung once it makes no progress, or takes far longer than the "
        "usual one. After a few the search stops. --timeout sets the limit.\n",
        to);
}

static void print_extent(const exploration *self) {
  if (!self->complete) {
    puts(trials_interrupted() ? "The search was interrupted."
                              : "There may be orders that were not tried.");
    return;
  }
  rondo_time given = self->search.max_delay;
  rondo_time microseconds = (given ? given : RONDO_DEFAULT_MAX_DELAY) / 1000;
  printf("Every order was tried, with delays of up to %.10g ms%s.\n", (double)microseconds / 1000,
         self->search.flags & RONDO_SCHEDULE_NO_SPLIT ? " and no split reads" : "");
}

void report_as_text(const exploration *self) {
  printf("%u run%s", self->runs, plural(self->runs));
  if (self->by_test) {
    fputs(" of ", stdout);
    print_suite_summary(&self->suite);
  } else {
    printf(", %zu outcome%s", self->outcome_count, plural(self->outcome_count));
  }
  fputs(". ", stdout);
  print_extent(self);
  if (self->by_test) print_tests(self);
  print_outcomes(stdout, self);
  if (!self->by_test && !self->by_given)
    puts("\nThis report is by outcome, not by test: no tests ran under " KNOWN_RUNNERS ".");
  fflush(stdout);
  print_advice(self, stderr);
}

json_t *reason_as_json(const char *reason) {
  char *text = strdup(reason ? reason : ""), *end = text;
  for (const char *line = reason; text && line && *line; line = strchr(line, '\n') + 1) {
    line += strspn(line, " ");
    end = mempcpy(end, line, strcspn(line, "\n") + 1);
  }
  json_t *made = end == text ? json_null() : text_from_bytes(text, (size_t)(end - text - 1));
  free(text);
  return made;
}

static json_t *outcome_as_json(const outcome *outcome) {
  const trial *first = &outcome->first;
  json_t *made =
      json_pack("{s:o, s:i, s:i, s:s, s:i, s:o}", "stdout",
                text_from_bytes(first->out.size ? first->out.bytes : "", first->out.size), "exit",
                first->code, "count", outcome->count, "schedule", outcome->token, "firstRun",
                first->number + 1, "reason", reason_as_json(outcome->explanation));
  if (first->hung) json_object_set_new(made, "hung", json_true());
  if (first->signal) json_object_set_new(made, "signal", json_integer(first->signal));
  if (first->out.total > first->out.size) json_object_set_new(made, "truncated", json_true());
  return made;
}

void report_as_json(const exploration *self) {
  json_t *outcomes = json_array();
  for (size_t i = 0; i < self->outcome_count; i++)
    json_array_append_new(outcomes, outcome_as_json(&self->outcomes[i]));
  json_t *report =
      json_pack("{s:i, s:b, s:o, s:s?, s:o}", "runs", self->runs, "complete", self->complete,
                "outcomes", outcomes, "runner", self->suite.runner, "tests", tests_as_json(self));
  json_dumpf(report, stdout, 0);
  putchar('\n');
  json_decref(report);
  fflush(stdout);
  print_advice(self, stderr);
}
