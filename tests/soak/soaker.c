#include "soaker.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/seeded.h"

rondo_loop *loop;
static rondo_id churning;

void check_failed(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
  exit(1);
}

size_t below(size_t limit) {
  static uint64_t state;
  return seeded_below(&state, limit);
}

static void on_input(void *context, rondo_handle *input, const char *data, ssize_t size) {
  (void)data;
  const soaker *soaker = context;
  if (size > 0) {
    soaker->report(NULL);
    return;
  }
  CHECK(rondo_close(input, NULL, NULL) == 0 && rondo_cancel(loop, churning) == 0);
  soaker->finish(NULL);
}

void soak(const soaker *soaker) {
  rondo_handle *input;
  setvbuf(stdout, NULL, _IOLBF, 0);
  CHECK(rondo_loop_create(&loop, NULL) == 0);
  CHECK(rondo_pipe_open(loop, &input, STDIN_FILENO, RONDO_STREAM_BORROWED) == 0);
  CHECK(rondo_read_start(input, on_input, (void *)soaker) == 0);
  soaker->start(NULL);
  churning = rondo_set_interval(loop, 10, soaker->churn, NULL);
  CHECK(churning > 0 && rondo_run(loop) == 0 && rondo_loop_destroy(loop) == 0);
}
