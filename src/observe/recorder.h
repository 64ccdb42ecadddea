/* The flight recorder's memory: the last things that each loop did. saver.c decides when they are
 * saved, and flight_trace.c writes them. */
#ifndef OBSERVE_RECORDER_H
#define OBSERVE_RECORDER_H

#include <rondo/private/guards.h>

#include "observe/profile.h"

/* One that has run for this long is sampled. */
#define LONG_CALLBACK (10 * RONDO_MILLISECOND)

typedef struct recorder recorder;

/* It lasts until the loop is destroyed, and longer than the observers that are added after it. */
int recorder_start(rondo_loop *loop, recorder **made);

/* The loop's engine has come or gone. */
void recorder_follow_engine(rondo_loop *loop);

/* On the loop's thread. */
void recorder_add_collection(recorder *it, rondo_collection kind, rondo_time begin, rondo_time end);

/* On any thread. The sample stands for the `time` before now. */
void recorder_add_sample(recorder *it, const rondo_sample *sample, rondo_time time);

/* In the order in which they enclose each other. */
typedef enum span_type { SPAN_PHASE, SPAN_WAIT, SPAN_CALLBACK, SPAN_COLLECTION } span_type;

typedef struct span_facts {
  uint32_t turn;
  uint8_t type, phase;
  uint8_t kind;  /* a callback's rondo_kind, a rondo_collection, or whether a wait has a timeout */
  bool found_io; /* of a wait */
} span_facts;

typedef struct span {
  rondo_time begin, end; /* its end is 0 while it lasts */
  span_facts facts;
} span;

/* A sample, or an error whose name is in `callback` and whose text is in `stack`. */
typedef struct mark {
  rondo_time time;
  bool is_error;
  culprit what;
} mark;

/* A copy of one recorder's memory. */
typedef struct flight {
  struct flight *next;
  int tid;
  char name[64]; /* the engine's, or "" */
  locate_fn locate;
  span *spans; /* in no order */
  mark *marks; /* the oldest first */
  size_t span_count, mark_count;
} flight;

/* Of the process's loops, with a bounded number of spans between them. Any thread may call this. */
flight *flights_copy(void);
void flights_free(flight *first);

#endif
