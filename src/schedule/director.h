/* Which actor runs next, and how far the clock moves before that. */
#ifndef SCHEDULE_DIRECTOR_H
#define SCHEDULE_DIRECTOR_H

#include "schedule/baton.h"

/* For the baton's holder, which is waiting itself. It may take real time. */
actor *director_choose(actor *self, int fd, verdict *verdict);

/* Whether a running actor has kept another waiting for long enough. */
bool director_is_due(const actor *self);

/* When the next timer of a waiting actor is due, launchers aside. */
rondo_time director_next_deadline(void);

/* Whether a waiting actor holds events back. */
bool director_holds_events(void);

/* A waiting actor, if possible of another process, or NULL. */
actor *director_find_deputy(const actor *self);

#endif
