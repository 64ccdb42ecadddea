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

int main(void) {
  static const scenario scenarios[] = {
      {"empty", reach_goal},
      {"phases", start_phases},
      {"many-timers", start_many_timers},
      {"promises", start_promises},
      {"jobs", start_jobs},
      {"tracing", start_tracing},
      {"guards", start_guards},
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
  return sweep(&(subject){create, run, stop, close_handles, destroy}, scenarios,
               sizeof scenarios / sizeof *scenarios);
}
