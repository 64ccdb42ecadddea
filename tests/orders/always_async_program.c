#include <stdlib.h>

#include "twin.h"

static bool cached;
static rondo_fn waiting;

static void on_contents(void *context, int64_t size, char *data) {
  assert_ok(size);
  free(data);
  cached = true;
  waiting(context);
}

static void load(rondo_fn done, void *context) {
  waiting = done;
  if (cached)
    rondo_next_tick(loop, done, context);
  else
    rondo_file_read_all(loop, SOME_FILE, on_contents, context);
}

static void on_miss(void *text) {
  say(text);
  load(say, "hit-callback");
  say("hit-returned");
}

void script(void) {
  load(on_miss, "miss-callback");
  say("miss-returned");
}
