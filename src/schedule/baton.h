/* One actor runs at a time, and passes the baton on when it has nothing to do. So the order of
 * events in several threads and processes is the same in every replay.
 *
 * An actor that blocks or spins outside poll may be waiting for another, so the baton is taken from
 * it. It then runs beside the others until its next poll. */
#ifndef SCHEDULE_BATON_H
#define SCHEDULE_BATON_H

#include "schedule/world.h"

typedef enum verdict {
  VERDICT_NONE,
  VERDICT_LOOK,    /* something may have happened */
  VERDICT_TIME,    /* its deadline has come */
  VERDICT_DELIVER, /* nothing else can go before the events that it holds back */
  VERDICT_DIRECT,  /* within baton.c: the holder has left, so find the next */
  VERDICT_SIGNAL,  /* a signal has ended a deaf wait; the actor has not got the baton */
} verdict;

/* This thread's, or NULL. */
actor *actor_self(void);

/* Makes this thread an actor, and waits for its turn. NULL if there are too many. */
actor *actor_join(bool engine);
void actor_leave(void);

/* Takes up the actor that this thread is to another copy of this library, or was before it executed
 * this program. NULL if there is none. */
actor *actor_borrow(void);

/* After actor_borrow, and in the child of a fork. */
void actor_forget(void);

/* Whether the world has other actors, launchers aside. */
bool actor_has_company(const actor *self);

/* Whether the actor must call baton_wait before it looks for events: it has lost the baton, or the
 * world has not come to rest, or another's time has come. */
bool baton_is_due(actor *self);

/* Gives the others their turns. `fd`, or -1, becomes readable if something outside answers. */
verdict baton_wait(actor *self, wish wish, int fd);

#endif
