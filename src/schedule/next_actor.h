/* Which actor runs next, and how far the clock moves before that. */
#ifndef SCHEDULE_NEXT_ACTOR_H
#define SCHEDULE_NEXT_ACTOR_H

#include "schedule/permit.h"

/* For the permit's holder, which is waiting itself. It may take real time. */
actor *next_actor_pick(int fd, wake_reason *reason);

/* Whether the running actor has kept another waiting for long enough. */
bool next_actor_is_due(void);

/* What the waiting actors wait for, taken together. */
typedef struct all_waits {
  actor *holding;              /* of those that hold events, the last to have run */
  rondo_time hold_until;       /* the earliest of theirs */
  rondo_time deadline;         /* of any timer */
  rondo_time program_deadline; /* the same, without launchers */
  bool outside;
} all_waits;

all_waits sum_up_waits(void);

/* arrival.c gives new actors keys that are the same in every run, and a time at which to start. */
void arrival_note_child(int pid, uint32_t place);

/* Call this once no other thread is busy, so that all that are about to join have done so. */
void arrival_admit_all(void);

#endif
