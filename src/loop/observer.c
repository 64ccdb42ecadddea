#include "loop/observer.h"

#include <rondo/trace.h>

#include "loop/dispatch.h"

/* Calls `op` of each observer that has it. The arguments begin with the loop. */
#define TELL(op, ...)                                                   \
  for (observer *each = loop->observers.first; each; each = each->next) \
    if (each->ops->op) each->ops->op(each, __VA_ARGS__)

void observer_add(rondo_loop *loop, observer *self, const observer_ops *ops) {
  *self = (observer){.ops = ops, .next = loop->observers.first};
  loop->observers.first = self;
}

void observer_add_last(rondo_loop *loop, observer *self, const observer_ops *ops) {
  observer **end = &loop->observers.first;
  while (*end) end = &(*end)->next;
  *self = (observer){.ops = ops};
  *end = self;
}

observer *observer_find(const rondo_loop *loop, const observer_ops *ops) {
  observer *each = loop->observers.first;
  while (each && each->ops != ops) each = each->next;
  return each;
}

void observers_destroy(rondo_loop *loop) {
  for (observer *each; (each = loop->observers.first);) {
    loop->observers.first = each->next;
    if (each->ops->destroy) each->ops->destroy(each, loop);
  }
}

origin observe_scheduled(rondo_loop *loop, rondo_kind kind) {
  observers *observers = &loop->observers;
  if (!++observers->last_origin) observers->last_origin = 1;
  origin made = observers->last_origin;
  TELL(scheduled, loop, made, kind);
  return made;
}

void observe_cancelled(rondo_loop *loop, origin from) {
  if (!from) return;
  TELL(cancelled, loop, from);
}

void observe_begin(rondo_loop *loop, rondo_kind kind, origin from, callback_code code) {
  observers *observers = &loop->observers;
  if (observers->depth < MAX_NESTED_CALLBACKS)
    observers->outer[observers->depth] = observers->current;
  observers->depth++;
  observers->current = (callback_frame){kind, from, code};
  TELL(begin, loop);
}

void observe_named(rondo_loop *loop, callback_code code) {
  if (!code || !loop->observers.depth) return;
  loop->observers.current.code = code;
  TELL(named, loop);
}

void observe_end(rondo_loop *loop) {
  observers *observers = &loop->observers;
  if (!observers->depth) return; /* The first observer came during this callback. */
  TELL(end, loop);
  if (--observers->depth < MAX_NESTED_CALLBACKS)
    observers->current = observers->outer[observers->depth];
}

void observe_phase(rondo_loop *loop) { TELL(phase, loop); }

void observe_wait_begin(rondo_loop *loop, rondo_time timeout) { TELL(wait_begin, loop, timeout); }

void observe_wait_end(rondo_loop *loop, bool found) { TELL(wait_end, loop, found); }

void rondo_name_callback(rondo_loop *loop, void (*code)(void)) {
  if (loop) callback_is(loop, code);
}
