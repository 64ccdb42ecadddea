#include "schedule.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "agent.h"
#include "explore/words.h"
#include "installation.h"
#include "message.h"
#include "options.h"
#include "preload.h"
#include "tests/records.h"
#include "trace/recorded.h"

#define CLOCK_FILE "librondo-clock.so"

int schedule_prepare(void) {
  char clock[PATH_MAX];
  int status = installation_find(CLOCK_FILE, clock);
  if (!status) status = preload_library(clock);
  return status ? status : agent_enable("schedule");
}

int schedule_create_world(rondo_world **world, const rondo_schedule *schedule, unsigned flags) {
  const char *parent = getenv("TMPDIR");
  if (!parent || parent[0] != '/') parent = "/tmp";
  uint64_t name = 0;
  rondo_random_fill(&name, sizeof name);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/rondo-world-%016" PRIx64, parent, name);
  int error = rondo_world_create(world, path, schedule, flags);
  if (error)
    return complain(EXIT_OWN_FAILURE, "cannot make a file for the schedule in %s: %s; set TMPDIR",
                    parent, strerror(-error));
  if (setenv(RONDO_WORLD_VARIABLE, path, 1) == 0) return 0;
  rondo_world_destroy(*world);
  errno = ENOMEM;
  return environment_failure();
}

const rondo_schedule *schedule_option(const subcommand *self, const char *token) {
  static rondo_schedule schedule;
  int error = rondo_schedule_parse(&schedule, token, strlen(token));
  if (error == -ENOTSUP)
    usage_error(self, "this schedule token is of a later format than rondo %s reads; update rondo",
                rondo_version());
  if (error == -EBADMSG)
    usage_error(self, "this schedule token is damaged or cut short; copy it again, all of it");
  if (error)
    usage_error(
        self,
        "--schedule needs a token from rondo explore, which begins with r1- or r2-, not '%.40s'",
        token);
  return &schedule;
}

/* The exit status of the run that the token was taken from, if that is known, or else 0. */
static int failure;

int replay_begin(rondo_world **world, const rondo_schedule *schedule) {
  if (schedule && schedule->outcome) failure = (int)schedule->outcome - 1;
  int status = schedule_prepare();
  if (!status && schedule) status = tests_follow();
  if (schedule && schedule->flags & RONDO_SCHEDULE_PINNED)
    fputs(
        "rondo: this schedule pins Math.random and crypto's random ids, integers and bytes: they "
        "are the same in every replay, and no secret.\n",
        stderr);
  return status ? status
                : schedule_create_world(world, schedule, schedule ? RONDO_WORLD_PLACES : 0);
}

static void print_step(const rondo_world *world, const rondo_world_report *run, size_t index) {
  fprintf(stderr, "step %zu (", index + 1);
  print_subject(stderr, world, &run->choices[index]);
  fputc(')', stderr);
}

static void print_divergence(const rondo_world *world, const rondo_world_report *run, size_t first,
                             size_t last) {
  fputs("rondo: the run diverged from the schedule ", stderr);
  if (!run->choice_count) {
    fputs("from the start: it had none of the schedule's events", stderr);
  } else if (first == run->choice_count) {
    fputs("by ending early, after ", stderr);
    print_step(world, run, first - 1);
  } else {
    fputs(first == last ? "at " : "between ", stderr);
    print_step(world, run, first);
    if (first != last) fputs(" and ", stderr);
    if (first != last) print_step(world, run, last);
  }
}

static void print_causes(const rondo_world_report *run) {
  fputs(
      ".\nrondo: Either the program has changed, or it depends on what a schedule does not "
      "control: ",
      stderr);
  print_uncontrolled(stderr, run->marks);
  fputs(".\n", stderr);
}

/* A failure that has come again needs no word, even if what lies around it took another course. */
static void judge_replay(const rondo_world *world, int wait_status) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(world, &run);
  size_t first = 0, last = 0;
  int status = WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
  if (failure && status == failure && run.choice_count) return;
  if (rondo_world_diverged(world, &first, &last))
    print_divergence(world, &run, first, last);
  else if (failure && !status)
    fprintf(stderr, "rondo: the run kept to the schedule, but did not fail with status %d",
            failure);
  else
    return;
  print_causes(&run);
}

void replay_end(rondo_world *world, const ending *end) {
  if (end) judge_replay(world, end->wait_status);
  rondo_world_destroy(world);
}
