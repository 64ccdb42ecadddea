#include "observe/engine.h"

#include <stdlib.h>

#include "base/options.h"
#include "loop/loop.h"
#include "observe/watchdog.h"

/* An observer only so as to live as long as its loop. */
typedef struct seat {
  observer observer;
  rondo_engine engine;
  char *name;
  bool taken;
} seat;

static atomic_bool process_has_engine;
static _Thread_local rondo_loop *loop_here;

static void on_destroy(observer *self, rondo_loop *loop) {
  if (loop_here == loop) loop_here = NULL;
  free(((seat *)self)->name);
  free(self);
}

static const observer_ops seat_ops = {.destroy = on_destroy};

static seat *seat_of(const rondo_loop *loop) { return (seat *)observer_find(loop, &seat_ops); }

const rondo_engine *engine_of(const rondo_loop *loop) {
  const seat *seat = seat_of(loop);
  return seat && seat->taken ? &seat->engine : NULL;
}

const char *engine_name(const rondo_loop *loop) {
  const seat *seat = seat_of(loop);
  return seat ? seat->name : NULL;
}

rondo_loop *engine_loop_here(void) { return loop_here; }

bool loop_is_chore(const rondo_loop *loop) {
  return process_has_engine && loop->flags & RONDO_LOOP_LIBUV_RULES && !seat_of(loop);
}

int rondo_set_engine(rondo_loop *loop, const rondo_engine *given) {
  rondo_engine engine;
  int error = loop_check(loop);
  if (!error) error = options_read(&engine, sizeof engine, given);
  if (error) return error;
  if (given && !engine.sample) return -EINVAL;
  seat *seat = seat_of(loop);
  if (!seat && !given) return 0;
  if (!seat) {
    if (!(seat = calloc(1, sizeof *seat))) return -ENOMEM;
    seat->name = engine.name ? strdup(engine.name) : NULL;
    observer_add_last(loop, &seat->observer, &seat_ops);
  }
  seat->engine = engine;
  seat->engine.name = seat->name;
  seat->taken = given != NULL;
  process_has_engine = true;
  loop_here = given ? loop : NULL;
  watchdog_follow_engine(loop);
  return 0;
}
