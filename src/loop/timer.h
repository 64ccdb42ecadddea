/* The timers phase, and the record that timers share with immediates and exit hooks. */
#ifndef LOOP_TIMER_H
#define LOOP_TIMER_H

#include <rondo/private/layer.h>

#include "base/slab.h"
#include "base/timer_wheel.h"
#include "loop/origin.h"
#include "loop/task.h"

/* A delay from this on never ends. */
#define LONGEST_DELAY ((UINT64_C(1) << 56) - 1)

struct rondo_timer {
  union {
    wheel_entry entry; /* an immediate or an exit hook uses only its link */
    struct {
      task closing;
      rondo_fn closed;
    };
  };
  rondo_fn fn;
  void *context;
  uint64_t delay : 56; /* what a restart or a repeat counts */
  unsigned kind : 5;   /* RONDO_KIND_TIMER, _IMMEDIATE or _EXIT; _NONE in the caller's storage */
  bool active : 1, referenced : 1, repeats : 1;
  uint32_t generation; /* of its id */
  origin from;
};

typedef struct timers {
  rondo_time earliest; /* no timer is due before this */
  uint64_t pass_limit; /* during the timers phase, the last expiry that it runs; else 0 */
  rondo_id interval;   /* the one whose callback is running, or 0 */
  list next_pass;      /* started during the phase, and already due */
  list immediates, before_exit, exit;
  size_t active, referenced_immediates;
  slab records;
  timer_wheel wheel;
} timers;

void timers_init(timers *timers, rondo_time now);
void timers_destroy(timers *timers);

void timers_run(rondo_loop *loop);

/* When the next timer is due, or RONDO_NEVER. Among many timers the answer may be too early: at
 * that time, call timers_settle and ask again. */
rondo_time timers_next(const timers *timers);
void timers_settle(timers *timers, rondo_time now);

/* A record with an id that is not active yet, or NULL. */
rondo_timer *record_create(rondo_loop *loop, rondo_kind kind, rondo_fn fn, void *context);
rondo_id record_id(const rondo_loop *loop, const rondo_timer *record);

/* The record of an id, or NULL if that has finished. */
rondo_timer *record_find(rondo_loop *loop, rondo_id id);

/* Counts the record in, or out of, what keeps the loop alive. */
void record_set_active(rondo_loop *loop, rondo_timer *record, bool active);

/* Takes the record out of its list, and ends its id. */
void record_destroy(rondo_loop *loop, rondo_timer *record);

#endif
