#include "world.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_ACTORS = 24, MAX_IDS = 32 };

rondo_loop *loop;
static actor *actors[MAX_ACTORS];
static struct {
  promised *live;
  rondo_id id;
} ids[MAX_IDS];
static size_t records;

bool world_is_empty(void) { return records == 0; }

actor *actor_new(rondo_kind kind) {
  for (size_t i = 0; i < MAX_ACTORS && !mischief_is_over(); i++) {
    if (actors[i]) continue;
    actors[i] = calloc(1, sizeof(actor));
    *actors[i] = (actor){.kind = kind, .phase = RONDO_PHASE_POLL};
    records++;
    return actors[i];
  }
  return NULL;
}

static void actor_unlist(actor *gone) {
  for (size_t i = 0; i < MAX_ACTORS; i++)
    if (actors[i] == gone) actors[i] = NULL;
  if (gone->fd) CHECK(close(gone->fd) == 0);
}

bool actor_made(actor *made, int status) {
  if (status == 0) return true;
  actor_unlist(made);
  free(made);
  records--;
  return false;
}

static bool fits(const actor *one, unsigned kinds) {
  return one && one->handle && !one->closing && kinds >> one->kind & 1;
}

actor *actor_pick(actor *self, unsigned kinds) {
  for (size_t i = 0; i < MAX_ACTORS; i++)
    if (self && actors[i] == self && fits(self, kinds) && below(2)) return self;
  for (size_t i = 0, start = below(MAX_ACTORS); i < MAX_ACTORS; i++)
    if (fits(actors[(start + i) % MAX_ACTORS], kinds)) return actors[(start + i) % MAX_ACTORS];
  return NULL;
}

static void on_closed(void *context) {
  actor *closed = context;
  CHECK(closed->closing && !closed->owed && rondo_loop_phase(loop) == RONDO_PHASE_CLOSE);
  CHECK(rondo_close(closed->handle, NULL, NULL) == -EBADF);
  free(closed);
  records--;
  mischief("close", NULL);
}

void actor_close(actor *open) {
  CHECK(rondo_close(open->handle, on_closed, open) == 0);
  CHECK(rondo_close(open->handle, on_closed, open) == -EBADF && !rondo_is_active(open->handle));
  open->closing = true;
  actor_unlist(open);
}

void actors_close_all(void) {
  for (actor *open; (open = actor_pick(NULL, ~0U));) actor_close(open);
}

void actor_called(actor *called) {
  CHECK(called->started && !called->closing && rondo_loop_phase(loop) == called->phase);
  mischief(rondo_kind_name(called->kind), called);
}

promised *promised_new(const char *kind, actor *owner) {
  promised *made = calloc(1, sizeof *made);
  *made = (promised){.kind = kind, .owner = owner};
  if (owner) owner->owed++;
  records++;
  return made;
}

static void promised_free(promised *ended) {
  for (size_t i = 0; i < MAX_IDS; i++)
    if (ids[i].live == ended) ids[i].live = NULL;
  if (ended->owner) ended->owner->owed--;
  free(ended);
  records--;
}

bool promised_started(promised *made, int64_t result) {
  if (result < 0) promised_free(made);
  if (result <= 0) return result == 0;
  made->id = result;
  for (size_t i = 0, start = below(MAX_IDS); i < MAX_IDS; i++) {
    size_t place = (start + i) % MAX_IDS;
    if (ids[place].live) continue;
    ids[place].live = made;
    ids[place].id = result;
    return true;
  }
  if (made->repeats) promised_cancel(made); /* Nobody could end it. */
  return true;
}

void promised_called(promised *called, int status) {
  CHECK(!called->is_job || called->cancelled == (status == -ECANCELED));
  CHECK(rondo_clock() >= called->not_before);
  const char *kind = called->kind;
  actor *owner = called->owner;
  if (!called->repeats) promised_free(called);
  mischief(kind, owner);
}

promised *promised_pick(rondo_id *id) {
  size_t place = below(MAX_IDS);
  *id = ids[place].id;
  return ids[place].live;
}

void promised_cancel(promised *live) {
  int status = rondo_cancel(loop, live->id);
  CHECK(status == 0 || (live->is_job && status == -EBUSY));
  if (live->is_job)
    live->cancelled |= status == 0;
  else
    promised_free(live);
}

void promised_cancel_all(void) {
  for (size_t i = 0; i < MAX_IDS; i++) {
    if (ids[i].live) promised_cancel(ids[i].live);
    ids[i].id = 0; /* The next loop will use the same ones. */
  }
}
