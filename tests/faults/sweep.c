#include "sweep.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blocks.h"
#include "inject.h"
#include "scenario.h"
#include "support/temp_dir.h"

#ifdef RONDO_COVERAGE
#define END_RUN exit /* which writes the counts */
#else
#define END_RUN _exit /* spares LSan's search, which `blocks` has made needless */
#endif

enum { PATIENCE_SECONDS = 30 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type;
  return walk->level ? remove(path) : 0;
}

static void empty_directory(void) { CHECK(nftw(".", remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0); }

static outcome attempt(const subject *subject, const scenario *scenario) {
  scenario_begin(subject->stop);
  scenario->start();
  if (ok(0)) subject->run();
  subject->close_handles();
  while (subject->run()) continue;
  return scenario_end();
}

static void do_nothing(void) {}

static void check_outcome(outcome outcome, unsigned fault) {
  if (outcome.error && (!fault || fault & UNSEEN)) {
    dprintf(STDERR_FILENO, "%s:%d: got %d\n", outcome.file, outcome.line, outcome.error);
    _exit(1);
  }
  CHECK(outcome.error || outcome.reached_goal);
}

static void run_once(const subject *subject, const scenario *scenario, injector *injector) {
  alarm(PATIENCE_SECONDS);
  int fds = count_open_fds();
  scenario_begin(do_nothing);
  bool created = ok(subject->create());
  /* To make the loop is the same in every scenario, so only the empty one has those faults. */
  if (!injector->chosen.fault && scenario->start != reach_goal) injector->possible_count = 0;
  outcome first = created ? attempt(subject, scenario) : scenario_end();
  check_outcome(first, injector->struck ? injector->chosen.fault : 0);
  if (first.error) {
    scenario_lift_fault();
    empty_directory();
    CHECK(created || subject->create() == 0);
    check_outcome(attempt(subject, scenario), 0);
  }
  CHECK(subject->destroy() == 0);
  CHECK(blocks_held() == 0);
  CHECK(count_open_fds() == fds);
}

static void describe_failure(const scenario *scenario, injection failed, int status) {
  printf("FAILED: %s %s", scenario->name, WTERMSIG(status) == SIGALRM ? "hung" : "went wrong");
  unsigned error = failed.fault & FAULT_ERROR;
  Dl_info library;
  if (failed.fault && dladdr(failed.site, &library))
    printf(" with %s%s in call %u of %s, at %s+%#tx",
           error == SHORT ? "a short count" : strerrorname_np((int)error),
           failed.fault & LASTING ? " from then on" : "", failed.ordinal, call_name(failed.call),
           basename(library.dli_fname), (char *)failed.site - 1 - (char *)library.dli_fbase);
  printf("\n");
}

static bool passes(const subject *subject, const scenario *scenario, injection chosen) {
  injector_choose(chosen);
  fflush(stdout);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    run_once(subject, scenario, injector_install());
    scenario_lift_fault();
    END_RUN(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  empty_directory();
  if (status) describe_failure(scenario, chosen, status);
  return status == 0;
}

/* How many of the earlier injections are the same fault at the same place. */
static unsigned depth_of(const injection *all, size_t index) {
  unsigned depth = 0;
  for (size_t i = 0; i < index; i++)
    depth += all[i].site == all[index].site && all[i].call == all[index].call &&
             all[i].fault == all[index].fault;
  return depth;
}

/* A sanitizer makes each run several times dearer, so its quick sweep takes one fault in so many,
 * and not the same ones on the two back ends. */
#if defined __SANITIZE_THREAD__
enum { STRIDE = 24 };
#elif defined __SANITIZE_ADDRESS__
enum { STRIDE = 2 };
#else
enum { STRIDE = 1 };
#endif

static bool is_wanted(const injection *all, size_t index) {
  static unsigned candidates;
  const char *depth = getenv("FAULT_DEPTH"), *backend = getenv("RONDO_BACKEND");
  if (depth) return !strcmp(depth, "0") || depth_of(all, index) < strtoul(depth, NULL, 10);
  unsigned shift = backend && !strcmp(backend, "epoll");
  return depth_of(all, index) == 0 && (candidates++ + shift) % STRIDE == 0;
}

typedef struct tally {
  unsigned injected, failed;
  bool reached[CALL_COUNT];
} tally;

static void sweep_scenario(const subject *subject, const scenario *scenario, tally *tally) {
  const injector *injector = injector_install();
  if (!passes(subject, scenario, (injection){0})) {
    tally->failed++;
    return;
  }
  unsigned injected = 0;
  for (size_t i = 0; i < injector->possible_count; i++) {
    if (!is_wanted(injector->possible, i)) continue;
    tally->failed += !passes(subject, scenario, injector->possible[i]);
    injected += injector->struck;
    tally->reached[injector->possible[i].call] |= injector->struck;
  }
  printf("%-16s %5u faults\n", scenario->name, injected);
  tally->injected += injected;
}

int sweep(const subject *subject, const scenario *scenarios, size_t count) {
  CHECK(chdir(temp_dir()) == 0);
  payload();
  const char *only = getenv("FAULT_ONLY");
  tally tally = {0};
  for (size_t i = 0; i < count; i++)
    if (!only || !fnmatch(only, scenarios[i].name, 0))
      sweep_scenario(subject, &scenarios[i], &tally);
  unsigned functions = 0;
  for (call each = 0; each < CALL_COUNT; each++) functions += tally.reached[each];
  printf("%u faults in %u functions; %u runs failed\n", tally.injected, functions, tally.failed);
  return tally.failed || (!tally.injected && !only);
}
