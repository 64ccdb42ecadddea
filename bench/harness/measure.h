/* What a process spent between two moments, printed as one line of JSON for the runner. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdint.h>
#include <sys/types.h>

#define MILLISECOND 1000000L
#define SECOND 1000000000L

/* Ends the process if a result is wrong. Unlike assert, it stays in an optimised build. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
_Noreturn void check_failed(const char *condition, const char *file, int line);

typedef struct figures {
  int64_t operations;
  int64_t cpu;     /* user and system nanoseconds of all threads */
  int64_t elapsed; /* nanoseconds */
  int64_t bytes;   /* growth of anonymous resident memory */
  int64_t wakeups; /* context switches of all threads */
  int64_t p99;     /* nanoseconds */
  int64_t slowest; /* nanoseconds */
} figures;

int64_t monotonic_now(void);
int64_t process_memory(pid_t pid);
int64_t process_switches(pid_t pid);

/* Between these two calls, the process's CPU time and the elapsed time are added to `spent`. */
void measure_resume(figures *spent, pid_t pid);
void measure_pause(figures *spent, pid_t pid);

void figures_print(const figures *spent);

#endif
