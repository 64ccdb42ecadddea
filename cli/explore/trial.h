/* One run of the command, in a world of its own. Several may be under way at once. */
#ifndef CLI_EXPLORE_TRIAL_H
#define CLI_EXPLORE_TRIAL_H

#include <jansson.h>
#include <rondo.h>
#include <sys/types.h>

#include "../launch.h"

/* Of more output than this, the rest counts only towards a checksum. */
enum { MAX_OUTPUT = 16 << 20 };

typedef struct output {
  int fd; /* -1 once it has ended */
  char *bytes;
  size_t size, capacity;
  uint64_t total, lines, sum;
} output;

/* When to take a run for hung. */
typedef struct limits {
  rondo_time total;
  rondo_time silence; /* without output, or any event but timers */
  rondo_time spin;    /* the same, while the virtual clock runs far ahead of the real one */
  uint64_t steps;     /* events and lines of output, or 0 for any number */
} limits;

typedef struct trial {
  int number;      /* the search's */
  bool is_usual;   /* its schedule departs from nothing */
  bool overlapped; /* another ran at the same time */
  rondo_world *world;
  output out, err;
  int code;   /* as a shell gives it */
  int signal; /* that ended it, or 0 */
  bool hung, done;
  bool stuck; /* it is known to have hung: all its loops waited for nothing */
  rondo_time taken;
  json_t *records;  /* ../tests/records.h */
  json_t *verdicts; /* verdicts.h */
  bool has_failed_test;

  pid_t pid;
  int pid_fd; /* -1 once it has exited */
  char *records_path;
  limits limits;
  rondo_time began, progressed, stuck_since, exited;
  rondo_time elapsed_at_progress; /* on the virtual clock */
  uint64_t progress;
} trial;

/* Has SIGINT, SIGTERM and SIGHUP end the waits below, and not the process. */
void trials_catch_signals(void);

/* The signal that came, or 0. */
int trials_interrupted(void);

/* Gives 0, or an exit code after saying why. */
int trial_start(trial *trial, const launch *command, const rondo_schedule *schedule, unsigned flags,
                limits limits);

/* Waits for a moment, or until one of those that have started is done. */
void trials_advance(trial *trials, size_t count);

/* Starts one and waits for it. It is not done if a signal came. */
int trial_run(trial *trial, const launch *command, const rondo_schedule *schedule, unsigned flags,
              limits limits);

/* Of one that is done: the token that gives it again, for the caller to free. */
char *trial_token(const trial *trial);

/* Its rondo_world_marks. */
unsigned trial_marks(const trial *trial);

/* Ends it if need be, and zeroes it. */
void trial_free(trial *trial);

#endif
