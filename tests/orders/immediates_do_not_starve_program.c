#include <stdlib.h>

#include "twin.h"

static int waiting = 2;

static void on_timer(void *context) {
  (void)context;
  waiting--;
}

static void on_contents(void *context, int64_t size, char *data) {
  (void)context;
  assert_ok(size);
  free(data);
  waiting--;
}

static void spin(void *context) {
  if (waiting > 0)
    rondo_set_immediate(loop, spin, context);
  else
    say("both-got-through");
}

void script(void) {
  rondo_set_timeout(loop, 5, on_timer, NULL);
  rondo_file_read_all(loop, SOME_FILE, on_contents, NULL);
  spin(NULL);
}
