#include "scenario.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blocks.h"
#include "inject.h"
#include "support/seeded.h"

enum { MAX_DEBTS = 1024, MAX_FDS = 256 };
typedef enum debt_state { STARTING, OWING, SETTLED } debt_state;

static struct {
  outcome outcome;
  void (*give_up)(void);
  pid_t pid;
  debt_state debts[MAX_DEBTS];
  size_t debt_count;
  bool owns_fd[MAX_FDS];
} run;

void check_failed(const char *condition, const char *file, int line) {
  dprintf(STDERR_FILENO, "%s:%d: not true: %s\n", file, line, condition);
  abort();
}

bool ok_at(int64_t result, const char *file, int line) {
  if (result < 0 && !run.outcome.error) {
    run.outcome = (outcome){(int)result, file, line, false};
    run.give_up();
  }
  return !run.outcome.error;
}

void *debt_open(void) {
  CHECK(run.debt_count < MAX_DEBTS);
  return &run.debts[run.debt_count++];
}

int64_t debt_settle_start(void *debt, int64_t result) {
  *(debt_state *)debt = result < 0 ? SETTLED : OWING;
  return result;
}

void pay(void *debt) {
  CHECK(*(debt_state *)debt == OWING);
  *(debt_state *)debt = SETTLED;
}

void on_done(void *debt, int status) {
  pay(debt);
  ok(status);
}

void on_written(void *debt, int status, size_t written) {
  (void)written;
  on_done(debt, status);
}

void reach_goal(void) { run.outcome.reached_goal = true; }

int own_fd(int fd) {
  CHECK(fd >= 0 && fd < MAX_FDS);
  run.owns_fd[fd] = true;
  return fd;
}

void disown_fd(int fd) { run.owns_fd[fd] = false; }

int count_open_fds(void) {
  struct pollfd fds[MAX_FDS];
  int open = 0;
  for (int fd = 0; fd < MAX_FDS; fd++) fds[fd] = (struct pollfd){.fd = fd};
  poll(fds, MAX_FDS, 0);
  for (int fd = 0; fd < MAX_FDS; fd++) open += !(fds[fd].revents & POLLNVAL);
  return open;
}

void free_handed_over(void *block) {
  blocks_forget(block);
  free(block);
}

const char *payload(void) {
  static uint64_t words[PAYLOAD_SIZE / sizeof(uint64_t)], seed;
  for (size_t i = seed ? SIZE_MAX : 0; i < sizeof words / sizeof *words; i++)
    words[i] = seeded_next(&seed);
  return (const char *)words;
}

void check_payload(size_t *position, const char *data, size_t size) {
  CHECK(size <= PAYLOAD_SIZE - *position && !memcmp(data, payload() + *position, size));
  *position += size;
}

void scenario_lift_fault(void) { injector_install()->armed = false; }

bool scenario_is_in_spawn(void) { return getpid() != run.pid; }

void scenario_move_to_child(void) {
  unsigned patience = alarm(0);
  int status = 1;
  if (fork() != 0) _exit(wait(&status) < 0 || status != 0);
  alarm(patience);
  run.pid = getpid();
}

void scenario_begin(void (*give_up)(void)) {
  memset(&run, 0, sizeof run);
  run.give_up = give_up;
  run.pid = getpid();
}

outcome scenario_end(void) {
  for (size_t i = 0; i < run.debt_count; i++) CHECK(run.debts[i] == SETTLED);
  for (int fd = 0; fd < MAX_FDS; fd++)
    if (run.owns_fd[fd]) CHECK(close(fd) == 0);
  return run.outcome;
}
