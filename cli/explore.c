/* rondo explore: runs a command under many schedules, and says which outcomes they have. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "explore/exploration.h"
#include "explore/test_report.h"
#include "message.h"
#include "options.h"
#include "schedule.h"
#include "tests/records.h"

enum { DEFAULT_RUNS = 100, MAX_RUNS = 10000000, MAX_JOBS = 256, MAX_SHARDS = 100000 };

static const char blanks[] = " \t\r\n";

/* Reads digits, which may be grouped by underscores, and the blanks around them. */
static bool take_number(const char **text, uint64_t *number) {
  const char *at = *text + strspn(*text, blanks), *first = at;
  bool fits = true;
  for (*number = 0; (*at >= '0' && *at <= '9') || (*at == '_' && at > first); at++)
    if (*at != '_')
      fits &= !__builtin_mul_overflow(*number, 10, number) &&
              !__builtin_add_overflow(*number, *at - '0', number);
  *text = at + strspn(at, blanks);
  return fits && at > first;
}

static uint32_t seed_option(const char *text) {
  const char *rest = text;
  uint64_t seed = 0;
  if (!take_number(&rest, &seed) || *rest)
    usage_error(&explore_subcommand, "--seed needs a whole number from 0 to 2^64 - 1, not '%s'",
                text);
  return (uint32_t)(seed ^ seed >> 32);
}

static void read_shard(rondo_search_options *search, const char *text) {
  const char *rest = text;
  uint64_t part = 0, parts = 0;
  bool valid = take_number(&rest, &part) && *rest++ == '/' && take_number(&rest, &parts) && !*rest;
  if (valid && parts > MAX_SHARDS)
    usage_error(&explore_subcommand, "--shard needs K/N with N at most %d, not '%s'", MAX_SHARDS,
                text);
  if (!valid || !part || part > parts)
    usage_error(&explore_subcommand, "--shard needs K/N with K from 1 to N, such as 2/4, not '%s'",
                text);
  search->shard = (uint32_t)part - 1;
  search->shards = (uint32_t)parts;
}

/* The library takes 0 for its default, and drops what is less than a microsecond. */
static rondo_time max_delay_option(const char *text) {
  rondo_time delay = duration_option(&explore_subcommand, "--max-delay", text);
  if (delay > RONDO_LONGEST_MAX_DELAY)
    usage_error(&explore_subcommand, "--max-delay may be an hour at most, not %s", text);
  return delay ? delay : 1;
}

static rondo_time timeout_option(const char *text) {
  rondo_time timeout = duration_option(&explore_subcommand, "--timeout", text);
  if (!timeout) usage_error(&explore_subcommand, "--timeout must be more than 0");
  return timeout;
}

static bool by_option(const char *text) {
  if (strcasecmp(text, "exit") != 0 && strcasecmp(text, "output") != 0)
    usage_error(&explore_subcommand, "--by needs output or exit, not '%s'", text);
  return strcasecmp(text, "exit") == 0;
}

static unsigned count_cpus(void) {
  cpu_set_t cpus;
  int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  return count < MAX_JOBS ? (unsigned)count : MAX_JOBS;
}

static void read_options(exploration *self, int argc, char **argv) {
  enum { RUNS = 256, SEED, JOBS, SHARD, MAX_DELAY, SPLIT, NO_SPLIT, TIMEOUT, BY, JSON, JUNIT };
  static const struct option options[] = {
      {"runs", required_argument, NULL, RUNS},
      {"seed", required_argument, NULL, SEED},
      {"jobs", required_argument, NULL, JOBS},
      {"shard", required_argument, NULL, SHARD},
      {"max-delay", required_argument, NULL, MAX_DELAY},
      {"split", no_argument, NULL, SPLIT},
      {"no-split", no_argument, NULL, NO_SPLIT},
      {"timeout", required_argument, NULL, TIMEOUT},
      {"by", required_argument, NULL, BY},
      {"json", no_argument, NULL, JSON},
      {"junit", required_argument, NULL, JUNIT},
      HELP_OPTION,
      {0},
  };
  for (int option = 0;
       (option = next_option(&explore_subcommand, argc, argv, "", options)) != -1;) {
    if (option == RUNS)
      self->search.runs =
          (unsigned)positive_option(&explore_subcommand, "--runs", optarg, MAX_RUNS);
    if (option == SEED) self->search.seed = seed_option(optarg);
    if (option == JOBS)
      self->jobs = (unsigned)positive_option(&explore_subcommand, "--jobs", optarg, MAX_JOBS);
    if (option == SHARD) read_shard(&self->search, optarg);
    if (option == MAX_DELAY) self->search.max_delay = max_delay_option(optarg);
    if (option == SPLIT) self->search.flags |= RONDO_SCHEDULE_SPLIT;
    if (option == NO_SPLIT) self->search.flags |= RONDO_SCHEDULE_NO_SPLIT;
    if (option == TIMEOUT) self->timeout = timeout_option(optarg);
    if (option == BY) self->by_exit = by_option(optarg);
    if (option == JSON) self->as_json = true;
    if (option == JUNIT) self->junit = optarg;
    self->jobs_given |= option == JOBS;
    self->by_given |= option == BY;
  }
  if (self->search.flags & RONDO_SCHEDULE_SPLIT && self->search.flags & RONDO_SCHEDULE_NO_SPLIT)
    usage_error(&explore_subcommand, "--split and --no-split do not go together");
  if (optind == argc)
    usage_error(&explore_subcommand, "explore needs a command, as in rondo explore -- npm test");
}

static int verdict_of(const exploration *self) {
  if (fflush(stdout) != 0 || ferror(stdout))
    return complain(EXIT_USAGE, "cannot write the report: %s", strerror(errno));
  if (outcomes_raise_alarm(self)) return 1;
  if (self->by_test && suite_count(&self->suite, TEST_PASSED) < self->suite.count) return 1;
  return trials_interrupted() ? 128 + trials_interrupted() : 0;
}

static int explore_main(int argc, char **argv) {
  exploration self = {.search = {.size = sizeof self.search, .runs = DEFAULT_RUNS},
                      .jobs = count_cpus()};
  read_options(&self, argc, argv);
  int status = launch_prepare(&self.command, argv + optind, NULL);
  if (!status) status = schedule_prepare();
  if (!status) status = tests_follow();
  if (!status) status = tests_choose(NULL);
  if (!status && self.junit) status = junit_check(self.junit);
  trials_catch_signals();
  if (!status) status = exploration_search(&self);
  if (!status && self.by_test) status = exploration_examine(&self);
  if (!status) status = exploration_explain(&self);
  self.complete &= !outcomes_show_chance(&self);
  progress_clear();
  for (size_t i = 0; i < self.outcome_count; i++) { /* A closed pipe may end the report. */
    rondo_world_destroy(self.outcomes[i].first.world);
    self.outcomes[i].first.world = NULL;
  }
  suite_drop_samples(&self.suite);
  int unwritten = !status && self.junit ? junit_write(&self, self.junit) : 0;
  if (!status) (self.as_json ? report_as_json : report_as_text)(&self);
  status = status || unwritten ? EXIT_USAGE : verdict_of(&self);
  outcomes_free(&self);
  suite_free(&self.suite);
  return status;
}

const subcommand explore_subcommand = {
    .name = "explore",
    .usage = "[--runs N] [--junit FILE] [--json] [OPTION]... -- CMD...",
    .summary = "Run a command in many legal orders, and find the one that breaks it",
    .details =
        "  --runs N          How many orders to try at most. The default is 100.\n"
        "  --by output|exit  Report outcomes, told apart by stdout and the exit status, or by\n"
        "                    that status alone. The default is a report by test under Vitest,\n"
        "                    Jest, Mocha and node --test, and otherwise output.\n"
        "  --max-delay 10ms  How late one event may be. Without this, it may also wait for\n"
        "                    one of Node's timers of up to 50 ms.\n"
        "  --split           Cut the bytes of a read anywhere, as a network may.\n"
        "  --no-split        Let each read get all the bytes that have come.\n"
        "  --seed S          Another number gives other random orders. The default is 0.\n"
        "  --jobs N          Runs at a time. The default is one for each CPU, or one in all\n"
        "                    if the command talks to an outside server.\n"
        "  --shard K/N       Do part K of N of the search, with --runs runs.\n"
        "  --timeout TIME    When a run counts as hung. By default that goes by the usual run.\n"
        "  --json            Print the report as JSON.\n"
        "  --junit FILE      Also write it as JUnit XML, for a CI service.\n"
        "\n"
        "The exit status is 0 if all runs succeeded alike, 1 if a test or a run failed or the\n"
        "outcomes differ, and 2 for an error of rondo's own. Ctrl-C prints what has been found.\n",
    .main = explore_main,
};
