/* The run permit. One actor holds it and runs, and passes it on when it has nothing to do. So the
 * events of several threads and processes come in the same order in every replay.
 *
 * An actor that blocks or spins outside poll may be waiting for another, so the permit is taken
 * from it. It then runs beside the others until its next poll. */
#ifndef SCHEDULE_PERMIT_H
#define SCHEDULE_PERMIT_H

#include "schedule/world.h"

/* Why an actor's wait has ended. */
typedef enum wake_reason {
  WAKE_NONE,
  WAKE_CHANGE,   /* another actor may have done something */
  WAKE_DEADLINE, /* its deadline has come */
  WAKE_DELIVER,  /* nothing else can go before the events that it holds */
  WAKE_PICK,     /* within permit.c: the holder has left, so pick the next */
  WAKE_SIGNAL,   /* a signal has ended a sleep; the actor has not got the permit */
} wake_reason;

/* This thread's actor, or NULL. */
extern _Thread_local actor *this_actor;

/* Makes this thread an actor, and waits for its turn. NULL if there are too many. */
actor *actor_join(bool engine);
void actor_leave(void);

/* Takes up the actor that this thread is to another copy of this library, or was before it executed
 * this program. NULL if there is none. */
actor *actor_borrow(void);

/* Whether the world has other actors, launchers aside. */
bool actor_has_company(void);

/* Whether this actor must wait before it looks for events: it has lost the permit, or other threads
 * may still be busy, or another actor's time has come. */
bool permit_must_yield(void);

/* Gives the others their turns. `fd`, or -1, becomes readable if something outside answers. */
wake_reason permit_wait(actor_wait wait, int fd);

/* The same outside poll, until a time on the world's clock. */
static inline wake_reason permit_sleep(rondo_time deadline) {
  return permit_wait((actor_wait){deadline, RONDO_NEVER, .sleeps = true}, -1);
}

#endif
