#include "measure.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void check_failed(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s: %s is false at %s:%d (last errno: %m)\n", program_invocation_short_name,
          condition, basename(file), line);
  _Exit(1);
}

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  CHECK(clock_gettime(clock, &time) == 0);
  return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t monotonic_now(void) { return read_clock(CLOCK_MONOTONIC); }

static int64_t process_cpu(pid_t pid) {
  clockid_t clock;
  CHECK(clock_getcpuclockid(pid, &clock) == 0);
  return read_clock(clock);
}

/* Adds up the numbers that follow `label` in the process's files that match `pattern`. */
static int64_t sum_fields(pid_t pid, const char *pattern, const char *label) {
  char text[256];
  snprintf(text, sizeof text, "/proc/%d/%s", pid, pattern);
  glob_t paths;
  CHECK(glob(text, 0, NULL, &paths) == 0);
  int64_t sum = 0;
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    FILE *file = fopen(paths.gl_pathv[i], "re");
    if (!file) continue; /* The thread has ended. */
    while (fgets(text, sizeof text, file)) {
      const char *field = strstr(text, label);
      if (field) sum += strtoll(field + strlen(label), NULL, 10);
    }
    fclose(file);
  }
  globfree(&paths);
  return sum;
}

/* The counters in `status` lag by many pages; smaps_rollup is exact. */
int64_t process_memory(pid_t pid) { return 1024 * sum_fields(pid, "smaps_rollup", "Anonymous:"); }

int64_t process_switches(pid_t pid) { return sum_fields(pid, "task/*/status", "ctxt_switches:"); }

void measure_resume(figures *spent, pid_t pid) {
  spent->cpu -= process_cpu(pid);
  spent->elapsed -= monotonic_now();
}

void measure_pause(figures *spent, pid_t pid) {
  spent->elapsed += monotonic_now();
  spent->cpu += process_cpu(pid);
}

void figures_print(const figures *spent) {
  printf("{\"operations\":%" PRId64 ",\"cpu\":%" PRId64 ",\"elapsed\":%" PRId64
         ",\"bytes\":%" PRId64 ",\"wakeups\":%" PRId64 ",\"p99\":%" PRId64 ",\"slowest\":%" PRId64
         "}\n",
         spent->operations, spent->cpu, spent->elapsed, spent->bytes, spent->wakeups, spent->p99,
         spent->slowest);
}
