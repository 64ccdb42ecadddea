/* What explore prints. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../message.h"
#include "../trace/fields.h"
#include "excerpt.h"
#include "exploration.h"
#include "words.h"

enum { MAX_SHOWN = 10, MAX_NOISY_SHOWN = 2, RUNS_PER_LINE = 100 };

static bool progress_is_shown;

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

/* A log gets a line now and then; a terminal, one that changes. */
void progress_show(const exploration *self, const char *activity) {
  static unsigned logged;
  bool is_terminal = isatty(STDERR_FILENO);
  if (!is_terminal && (self->as_json || self->runs / RUNS_PER_LINE == logged)) return;
  logged = self->runs / RUNS_PER_LINE;
  fprintf(stderr, "%srondo: %s, %u of %u runs, %zu outcome%s%s", is_terminal ? "\r" : "", activity,
          self->runs, self->search.runs, self->outcome_count, plural(self->outcome_count),
          is_terminal ? "\033[K" : "\n");
  progress_is_shown = is_terminal;
}

void progress_clear(void) {
  if (progress_is_shown) fputs("\r\033[K", stderr);
  progress_is_shown = false;
}

static void print_word(const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (*word && !word[strspn(word, plain)]) {
    printf(" %s", word);
    return;
  }
  fputs(" '", stdout);
  for (; *word; word++)
    if (*word == '\'')
      fputs("'\\''", stdout);
    else
      putchar(*word);
  putchar('\'');
}

static void print_ending(const trial *first) {
  if (first->hung)
    printf("hung, and was ended after %.1f s", (double)first->taken / RONDO_SECOND);
  else if (first->signal)
    printf("killed by SIG%s", sigabbrev_np(first->signal) ? sigabbrev_np(first->signal) : "RT");
  else
    printf("exit %d", first->code);
}

static void print_outputs(const exploration *self, const outcome *shown) {
  const trial *usual = &self->outcomes->first,
              *own = shown->shrunk.done ? &shown->shrunk : &shown->first;
  bool is_first = shown == self->outcomes;
  if (is_first && (!self->by_exit || own->code)) print_excerpt("Output", &own->out, NULL);
  if (!is_first) print_excerpt("Output, against the usual", &own->out, &usual->out);
  if (own->code) print_excerpt("Errors", &own->err, NULL);
}

static void print_outcome(const exploration *self, const outcome *shown) {
  bool is_usual = shown->first.is_usual;
  printf("\nOutcome %td%s: ", shown - self->outcomes + 1, is_usual ? ", the usual one" : "");
  print_ending(&shown->first);
  printf(", in %u run%s", shown->count, plural(shown->count));
  if (!is_usual) printf(", first in run %d", shown->first.number + 1);
  putchar('\n');
  print_outputs(self, shown);
  if (shown->explanation && *shown->explanation) printf("  It comes when\n%s", shown->explanation);
  if (shown->is_unsteady || (shown->explanation && !*shown->explanation)) {
    printf("  %s, so it depends on what a schedule does not control: ",
           shown->is_unsteady ? "It did not come again" : "The usual order gives it too");
    print_uncontrolled(stdout, shown->marks);
    puts(".");
  }
  printf("  Replay: rondo run --schedule %s --", shown->token);
  for (char **word = self->command.argv; *word; word++) print_word(*word);
  putchar('\n');
}

static void print_outcomes(const exploration *self) {
  size_t most = outputs_are_noisy(self) ? MAX_NOISY_SHOWN : MAX_SHOWN, hidden = 0;
  for (size_t i = 0; i < self->outcome_count; i++) {
    const outcome *each = &self->outcomes[i];
    if (i < most || each->explanation || each->is_unsteady)
      print_outcome(self, each);
    else
      hidden++;
  }
  if (hidden) printf("\n%zu more outcome%s; --json lists them all.\n", hidden, plural(hidden));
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
  if (self->usual_code)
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
        "rondo: Runs disturbed each other, perhaps over a port or a file, so the rest ran one at "
        "a time, as with --jobs 1.\n",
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
  rondo_time microseconds = self->search.max_delay / 1000;
  printf("Every order was tried, with delays of up to %.10g ms%s.\n", (double)microseconds / 1000,
         self->search.flags & RONDO_SCHEDULE_NO_SPLIT ? " and no split reads" : "");
}

void report_as_text(const exploration *self) {
  printf("%u run%s, %zu outcome%s. ", self->runs, plural(self->runs), self->outcome_count,
         plural(self->outcome_count));
  print_extent(self);
  print_outcomes(self);
  fflush(stdout);
  print_advice(self, stderr);
}

static json_t *outcome_as_json(const outcome *outcome) {
  const trial *first = &outcome->first;
  json_t *made =
      json_pack("{s:o, s:i, s:i, s:s}", "stdout",
                text_from_bytes(first->out.size ? first->out.bytes : "", first->out.size), "exit",
                first->code, "count", outcome->count, "schedule", outcome->token);
  if (first->hung) json_object_set_new(made, "hung", json_true());
  if (first->signal) json_object_set_new(made, "signal", json_integer(first->signal));
  if (first->out.total > first->out.size) json_object_set_new(made, "truncated", json_true());
  return made;
}

void report_as_json(const exploration *self) {
  json_t *outcomes = json_array();
  for (size_t i = 0; i < self->outcome_count; i++)
    json_array_append_new(outcomes, outcome_as_json(&self->outcomes[i]));
  json_t *report = json_pack("{s:i, s:b, s:o}", "runs", self->runs, "complete", self->complete,
                             "outcomes", outcomes);
  json_dumpf(report, stdout, 0);
  putchar('\n');
  json_decref(report);
  fflush(stdout);
  print_advice(self, stderr);
}
