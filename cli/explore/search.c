/* Runs the schedules that the search proposes, several at once. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../message.h"
#include "../tests/records.h"
#include "../trace/growth.h"
#include "exploration.h"
#include "verdicts.h"

enum { SLOWER_THAN_USUAL = 10, MAX_HANGS = 4, CONFIRMED_OUTPUTS = 4 };

#define LEAST_TOTAL (3 * RONDO_SECOND)

/* Until the usual run has ended. One that comes before it and passes a limit gets a second try. */
static const limits first_limits = {600 * RONDO_SECOND, 30 * RONDO_SECOND, 10 * RONDO_SECOND, 0};
static const limits early_limits = {600 * RONDO_SECOND, 10 * RONDO_SECOND, 3 * RONDO_SECOND,
                                    200000};

static limits limit_to(rondo_time total) { return (limits){total, total, total, 0}; }

typedef struct runner {
  exploration *self;
  rondo_search *search;
  trial *trials;
  rondo_schedule *schedules; /* of each trial */
  unsigned jobs;
  bool is_over, has_limits, usual_hangs;
  unsigned slow_hangs;
  trial disturbed; /* the run that ended otherwise when it was repeated alone */
} runner;

static unsigned count_under_way(const runner *runner) {
  unsigned count = 0;
  for (unsigned i = 0; i < runner->self->jobs; i++)
    count += runner->trials[i].pid > 0 && !runner->trials[i].done;
  return count;
}

static int start_more(runner *runner) {
  exploration *self = runner->self;
  for (unsigned i = 0; i < runner->jobs && !runner->is_over; i++) {
    if (runner->trials[i].pid) continue;
    int number = rondo_search_next(runner->search, &runner->schedules[i]);
    runner->is_over = number == -ENOENT;
    if (number == -ENOENT || number == -EAGAIN) return 0;
    if (number < 0) return complain(EXIT_USAGE, "cannot go on: %s", strerror(-number));
    bool is_early = runner->schedules[i].strategy && !runner->has_limits && !self->timeout;
    limits limits = is_early ? early_limits : self->limits;
    int status = trial_start(&runner->trials[i], &self->command, &runner->schedules[i], 0, limits);
    if (status) return status;
    runner->trials[i].number = number;
  }
  return 0;
}

static int check_loops(const exploration *self, const trial *first) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(first->world, &run);
  if (run.loops) return 0;
  progress_clear();
  fwrite(first->err.bytes ? first->err.bytes : "", 1, first->err.size, stderr);
  return complain(EXIT_USAGE, "%s started no event loop, so it has no order to explore; it %s %d",
                  self->command.argv[0],
                  first->hung ? "hung, and was given the status" : "exited with", first->code);
}

/* A run that never ends is known by the usual one. */
static void set_limits(runner *runner, const trial *usual) {
  exploration *self = runner->self;
  rondo_time limit = LEAST_TOTAL + (usual->hung ? 0 : SLOWER_THAN_USUAL * usual->taken);
  if (!self->timeout) self->limits = limit_to(limit);
  runner->usual_hangs = usual->hung;
  runner->has_limits = true;
}

static int measure_usual(runner *runner) {
  static rondo_schedule schedule;
  rondo_schedule_init(&schedule);
  trial usual = {0};
  int status = trial_run(&usual, &runner->self->command, &schedule, 0, first_limits);
  set_limits(runner, &usual);
  trial_free(&usual);
  return status;
}

/* The machine may have been busy, or the limit a guess. */
static bool doubts_hang(const exploration *self, const trial *trial) {
  return trial->hung && !trial->stuck && !trial->is_usual && !self->timeout &&
         !outcome_find(self, trial);
}

/* Two runs at once may want the same port or file. What they then do is no order of the program's.
 */
static bool needs_confirming(const exploration *self, const trial *trial) {
  if (doubts_hang(self, trial)) return true;
  if (trial->overlapped && suite_finds_new_failure(&self->suite, trial)) return true;
  if (!trial->overlapped || outcome_find(self, trial)) return false;
  if (self->runs_collide) return true;
  if (trial->code == self->usual_code) return self->outcome_count <= CONFIRMED_OUTPUTS;
  unsigned alike = 0;
  for (size_t i = 0; i < self->outcome_count; i++)
    alike += self->outcomes[i].first.code == trial->code;
  return alike < CONFIRMED_OUTPUTS;
}

/* Whether the run ends the same alone, once it has the same random numbers. An outside server would
 * still have its ids. */
static bool came_by_chance(exploration *self, const trial *doubted,
                           const rondo_schedule *schedule) {
  static rondo_schedule pinned;
  pinned = *schedule;
  if (trial_marks(doubted) & RONDO_WORLD_OUTSIDE ||
      !rondo_world_pin_random(doubted->world, &pinned))
    return false;
  trial again = {0};
  trial_run(&again, &self->command, &pinned, 0, self->limits);
  bool is_same = again.done && again.code == doubted->code &&
                 !verdicts_have_other_failure(doubted->verdicts, again.verdicts);
  trial_free(&again);
  return is_same;
}

/* The date became real only at the first outside server, and what was read before may be off. */
static int repeat_with_real_date(runner *runner, unsigned index) {
  trial *ended = &runner->trials[index];
  rondo_schedule *schedule = &runner->schedules[index];
  if (!ended->code || !(trial_marks(ended) & RONDO_WORLD_DATE_WAS_OFF)) return 0;
  schedule->flags |= RONDO_SCHEDULE_REAL_DATE;
  int number = ended->number;
  limits limits = ended->limits;
  trial_free(ended);
  int status = trial_run(ended, &runner->self->command, schedule, 0, limits);
  ended->number = number;
  ended->overlapped = count_under_way(runner);
  return status;
}

static int confirm(runner *runner, unsigned index) {
  exploration *self = runner->self;
  while (count_under_way(runner) && !trials_interrupted())
    trials_advance(runner->trials, self->jobs);
  trial *doubted = &runner->trials[index], alone = {0};
  int status = runner->has_limits ? 0 : measure_usual(runner);
  if (status || (runner->usual_hangs && doubted->hung)) return status;
  limits limits = doubts_hang(self, doubted) ? limit_to(2 * self->limits.total) : self->limits;
  status = trial_run(&alone, &self->command, &runner->schedules[index], 0, limits);
  /* So the limit was too short. */
  if (alone.done && doubted->hung && !alone.hung && !self->timeout) self->limits = limits;
  /* An output that is new each time has the time in it, or the like. */
  bool differs = !ended_alike(self, doubted, &alone) &&
                 (alone.code != doubted->code || outcome_find(self, &alone));
  alone.number = doubted->number;
  differs |= verdicts_have_other_failure(doubted->verdicts, alone.verdicts);
  if (alone.done && differs && !doubted->hung &&
      came_by_chance(self, doubted, &runner->schedules[index])) {
    trial_free(&alone);
    return status;
  }
  if (alone.done && doubted->overlapped && !self->runs_collide && differs) {
    self->runs_collide = true;
    runner->jobs = 1;
    runner->disturbed = *doubted;
    *doubted = (trial){0};
  }
  trial_free(doubted);
  *doubted = alone;
  return status;
}

/* The first run is alone, since two copies of a suite would share one database. */
static void learn_from_first(runner *runner, const trial *first) {
  exploration *self = runner->self;
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(first->world, &run);
  self->by_test = !self->by_given && records_runner(first->records);
  if (!self->jobs_given && !(run.marks & RONDO_WORLD_REAL_TIME)) runner->jobs = self->jobs;
}

static int conclude(runner *runner, unsigned index) {
  exploration *self = runner->self;
  trial *ended = &runner->trials[index];
  int status = repeat_with_real_date(runner, index);
  if (status || !ended->done) return status;
  if (!self->runs) status = check_loops(self, ended);
  if (!self->runs) learn_from_first(runner, ended);
  if (ended->is_usual && !runner->has_limits) set_limits(runner, ended);
  if (!status && needs_confirming(self, ended)) status = confirm(runner, index);
  if (status || !ended->done) return status;
  rondo_search_report(runner->search, ended->number, ended->world);
  /* Each takes its whole time, and they all count as one outcome. */
  runner->slow_hangs += ended->hung && (!ended->stuck || runner->usual_hangs);
  if (runner->slow_hangs >= MAX_HANGS && !self->timeout) runner->is_over = true;
  outcome_add(self, ended);
  return 0;
}

static int earliest_done(const runner *runner) {
  int found = -1;
  for (int i = 0; i < (int)runner->self->jobs; i++)
    if (runner->trials[i].done &&
        (found < 0 || runner->trials[i].number < runner->trials[found].number))
      found = i;
  return found;
}

static int run_all(runner *runner) {
  exploration *self = runner->self;
  while (!trials_interrupted()) {
    int done = earliest_done(runner);
    int status = done >= 0 ? conclude(runner, (unsigned)done) : 0;
    if (!status && done < 0 && (runner->jobs > 1 || !count_under_way(runner)))
      status = start_more(runner);
    if (status) return status;
    if (done >= 0) continue;
    unsigned under_way = count_under_way(runner);
    if (!under_way) return 0;
    for (unsigned i = 0; i < self->jobs; i++) runner->trials[i].overlapped |= under_way > 1;
    progress_show(self, "exploring");
    trials_advance(runner->trials, self->jobs);
  }
  return 0;
}

int exploration_search(exploration *self) {
  self->limits = self->timeout ? limit_to(self->timeout) : first_limits;
  runner runner = {.self = self, .jobs = self->jobs_given ? self->jobs : 1};
  int error = rondo_search_create(&runner.search, &self->search);
  if (error) return complain(EXIT_USAGE, "cannot begin: %s", strerror(-error));
  runner.trials = grown(NULL, &(size_t){0}, self->jobs, sizeof(trial));
  runner.schedules = grown(NULL, &(size_t){0}, self->jobs, sizeof(rondo_schedule));
  int status = run_all(&runner);
  /* What also came in a run by itself was chance, not the fault of another run. */
  if (self->runs_collide && outcome_find(self, &runner.disturbed) &&
      !suite_finds_new_failure(&self->suite, &runner.disturbed))
    self->runs_collide = false;
  trial_free(&runner.disturbed);
  outcomes_sort(self);
  suite_sort(&self->suite);
  self->complete = !self->hangs && rondo_search_complete(runner.search);
  for (unsigned i = 0; i < self->jobs; i++) trial_free(&runner.trials[i]);
  free(runner.trials);
  free(runner.schedules);
  rondo_search_destroy(runner.search);
  return status;
}
