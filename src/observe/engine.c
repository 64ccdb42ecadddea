#include "observe/engine.h"

#include <stdlib.h>

#include "base/options.h"
#include "loop/loop.h"
#include "observe/watchdog.h"

/* An observer only so as to live as long as its loop. */
typedef struct engine_slot {
  observer observer;
  rondo_engine engine;
  char *name;
  bool attached;
} engine_slot;

static atomic_bool process_has_engine; /* guards no other memory */
static _Thread_local rondo_loop *loop_here;

static void on_destroy(observer *self, rondo_loop *loop) {
  if (loop_here == loop) loop_here = NULL;
  free(((engine_slot *)self)->name);
  free(self);
}

static const observer_ops slot_ops = {.destroy = on_destroy};

static engine_slot *slot_of(const rondo_loop *loop) {
  return (engine_slot *)observer_find(loop, &slot_ops);
}

const rondo_engine *engine_of(const rondo_loop *loop) {
  const engine_slot *slot = slot_of(loop);
  return slot && slot->attached ? &slot->engine : NULL;
}

const char *engine_name(const rondo_loop *loop) {
  const engine_slot *slot = slot_of(loop);
  return slot ? slot->name : NULL;
}

rondo_loop *engine_loop_here(void) { return loop_here; }

bool loop_is_internal(const rondo_loop *loop) {
  return process_has_engine && loop->flags & RONDO_LOOP_LIBUV_RULES && !slot_of(loop);
}

int rondo_set_engine(rondo_loop *loop, const rondo_engine *given) {
  rondo_engine engine;
  int error = loop_check(loop);
  if (!error) error = options_read(&engine, sizeof engine, given);
  if (error) return error;
  if (given && !engine.sample) return -EINVAL;
  engine_slot *slot = slot_of(loop);
  if (!slot && !given) return 0;
  if (!slot) {
    if (!(slot = calloc(1, sizeof *slot))) return -ENOMEM;
    slot->name = engine.name ? strdup(engine.name) : NULL;
    observer_add_last(loop, &slot->observer, &slot_ops);
  }
  slot->engine = engine;
  slot->engine.name = slot->name;
  slot->attached = given != NULL;
  process_has_engine = true;
  loop_here = given ? loop : NULL;
  recorder_follow_engine(loop);
  watchdog_follow_engine(loop);
  return 0;
}
