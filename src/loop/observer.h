/* Whatever looks on while a loop runs: the tracer, the guards, the scheduler. A loop without an
 * observer pays one branch at each of these points. */
#ifndef LOOP_OBSERVER_H
#define LOOP_OBSERVER_H

#include <rondo/types.h>

#include "loop/origin.h"

/* A callback that is running. */
typedef struct callback_frame {
  rondo_kind kind; /* RONDO_KIND_NONE between callbacks */
  origin from;     /* 0 if it was scheduled before anything looked on */
  callback_code code;
} callback_frame;

typedef struct observer observer;

/* All run on the loop's thread, and any may be NULL. */
typedef struct observer_ops {
  /* loop->observers.current is the callback that schedules it. */
  void (*scheduled)(observer *self, rondo_loop *loop, origin made, rondo_kind kind);
  /* No callback, or no further one, will come from this origin. It may be said more than once, and
   * is not said of an origin that ends with its only callback. */
  void (*cancelled)(observer *self, rondo_loop *loop, origin from);
  /* These three are about loop->observers.current. `named` says that its code has changed, from a
   * trampoline to the user's function. */
  void (*begin)(observer *self, rondo_loop *loop);
  void (*named)(observer *self, rondo_loop *loop);
  void (*end)(observer *self, rondo_loop *loop);
  /* loop->phase has begun. The end of a run begins RONDO_PHASE_NONE, or the phase around it. */
  void (*phase)(observer *self, rondo_loop *loop);
  /* Poll sleeps, for RONDO_NEVER or until the next timer. `found`: I/O or a result ended it. */
  void (*wait_begin)(observer *self, rondo_loop *loop, rondo_time timeout);
  void (*wait_end)(observer *self, rondo_loop *loop, bool found);
  /* The loop is being destroyed. Nothing is called after this. */
  void (*destroy)(observer *self, rondo_loop *loop);
} observer_ops;

/* Embed this in the observer's own state. */
struct observer {
  const observer_ops *ops;
  observer *next;
};

enum { MAX_NESTED_CALLBACKS = 8 };

/* Only `first` is kept up while there is no observer. */
typedef struct observers {
  observer *first;
  origin last_origin; /* origins count up from 1, and skip 0 when they wrap */
  unsigned depth;     /* callbacks that are running: more than 1 if one runs the loop */
  callback_frame current;
  callback_frame outer[MAX_NESTED_CALLBACKS];
} observers;

/* It stays until the loop is destroyed. One that is added in a callback may see that one's `end`
 * without its `begin`. */
void observer_add(rondo_loop *loop, observer *self, const observer_ops *ops);

/* For one that the others still need while they are destroyed. */
void observer_add_last(rondo_loop *loop, observer *self, const observer_ops *ops);

/* The loop's observer with these operations, or NULL. */
observer *observer_find(const rondo_loop *loop, const observer_ops *ops);

void observers_destroy(rondo_loop *loop);

/* The slow halves of loop/dispatch.h. */
#define OUT_OF_LINE __attribute__((cold, noinline))
OUT_OF_LINE origin observe_scheduled(rondo_loop *loop, rondo_kind kind);
OUT_OF_LINE void observe_cancelled(rondo_loop *loop, origin from);
OUT_OF_LINE void observe_begin(rondo_loop *loop, rondo_kind kind, origin from, callback_code code);
OUT_OF_LINE void observe_named(rondo_loop *loop, callback_code code);
OUT_OF_LINE void observe_end(rondo_loop *loop);
OUT_OF_LINE void observe_phase(rondo_loop *loop);
OUT_OF_LINE void observe_wait_begin(rondo_loop *loop, rondo_time timeout);
OUT_OF_LINE void observe_wait_end(rondo_loop *loop, bool found);

#endif
