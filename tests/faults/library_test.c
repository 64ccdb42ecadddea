/* Fails each allocation and each system call of the library in turn. */
#include "library_scenarios.h"
#include "sweep.h"

rondo_loop *loop;

static int create(void) { return rondo_loop_create(&loop, NULL); }
static bool run(void) { return rondo_run(loop) > 0; }
static void stop(void) { rondo_stop(loop); }
static int destroy(void) { return rondo_loop_destroy(loop); }

static void close_handle(void *unused, rondo_handle *handle) {
  (void)unused;
  void *debt = debt_open();
  CHECK(debt_settle_start(debt, rondo_close(handle, pay, debt)) == 0);
}

static void close_handles(void) { CHECK(rondo_walk(loop, close_handle, NULL) == 0); }

static rondo_world *world;

static void end_world(void) {
  rondo_world_destroy(world);
  world = NULL;
}

/* This order holds back all that it can, and cuts every read. */
static int create_in_world(void) {
  static rondo_schedule contrary;
  rondo_schedule_init(&contrary);
  contrary.strategy = RONDO_STRATEGY_CONTRARY;
  int error = rondo_world_create(&world, NULL, &contrary, 0);
  if (!error) error = rondo_world_enter(world);
  if (!error) error = create();
  if (error) end_world();
  return error;
}

static int destroy_in_world(void) {
  int error = destroy();
  end_world();
  return error;
}

static int sweep_in_world(void) {
  static const scenario scenarios[] = {
      {"scheduled-empty", reach_goal},  {"scheduled-phases", start_phases},
      {"scheduled-jobs", start_jobs},   {"scheduled-tcp", start_tcp},
      {"scheduled-udp", start_udp},     {"scheduled-files", start_file_contents},
      {"scheduled-child", start_child},
  };
  return sweep(&(subject){create_in_world, run, stop, close_handles, destroy_in_world}, scenarios,
               sizeof scenarios / sizeof *scenarios);
}

int main(void) {
  static const scenario scenarios[] = {
      {"empty", reach_goal},
      {"phases", start_phases},
      {"many-timers", start_many_timers},
      {"promises", start_promises},
      {"jobs", start_jobs},
      {"tracing", start_tracing},
      {"guards", start_guards},
      {"exploring", start_exploring},
      {"tcp", start_tcp},
      {"busy-tcp", start_busy_tcp},
      {"embedded-tcp", start_embedded_tcp},
      {"refused-tcp", start_refused_tcp},
      {"unix", start_unix},
      {"udp", start_udp},
      {"file-contents", start_file_contents},
      {"file-names", start_file_names},
      {"directories", start_directories},
      {"file-watches", start_file_watches},
      {"child", start_child},
      {"signals", start_signals},
      {"terminal", start_terminal},
      {"pipe", start_pipe},
      {"fork", start_fork},
  };
  int failed = sweep(&(subject){create, run, stop, close_handles, destroy}, scenarios,
                     sizeof scenarios / sizeof *scenarios);
  return sweep_in_world() || failed;
}
