/* The books that the library's hostile callbacks keep. Each record is freed with its last callback,
 * so ASan sees one that comes after that. */
#ifndef FAULTS_HOSTILE_WORLD_H
#define FAULTS_HOSTILE_WORLD_H

#include <rondo.h>

#include "../mischief.h"

extern rondo_loop *loop;

/* A handle. */
typedef struct actor {
  rondo_handle *handle;
  rondo_kind kind; /* RONDO_KIND_ACCEPT for a listener */
  rondo_phase phase;
  bool started, closing;
  int owed; /* callbacks of its operations */
  int fd;   /* closed with it, unless 0 */
  size_t sent, received;
} actor;

/* NULL if there are enough, or the seed is over. */
actor *actor_new(rondo_kind kind);

/* Takes the result of making the actor's handle. Gives whether it lives. */
bool actor_made(actor *actor, int status);

/* An open actor of one of these kinds, often `self`; or NULL. */
#define KIND(name) (1U << RONDO_KIND_##name)
actor *actor_pick(actor *self, unsigned kinds);

void actor_close(actor *actor);
void actors_close_all(void);

/* For a callback of a started actor. */
void actor_called(actor *actor);

/* Something that is owed one callback, or many if it repeats. */
typedef struct promised {
  const char *kind;
  actor *owner; /* or NULL */
  rondo_id id;
  rondo_time not_before;
  bool is_job, repeats, cancelled;
} promised;

promised *promised_new(const char *kind, actor *owner);

/* Takes the result of starting it, which may be an id. Gives whether it was accepted. */
bool promised_started(promised *promised, int64_t result);

void promised_called(promised *promised, int status);

/* One that has an id; or NULL, and then `*id` has finished. */
promised *promised_pick(rondo_id *id);
void promised_cancel(promised *promised);
void promised_cancel_all(void);

/* Whether every actor has closed and nothing is owed. */
bool world_is_empty(void);

#endif
