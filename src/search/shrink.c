/* Turns a run into decisions, and drops as many of those as its outcome allows. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "schedule/choice.h"
#include "schedule/decisions.h"
#include "schedule/world.h"

enum { FEW_DECISIONS = 8, SHORT_WAIT = 2 };

typedef struct shrinking {
  rondo_decision *kept; /* in the order of the run, in which neighbours belong together */
  size_t count;
  rondo_schedule base, candidate;
  unsigned trials_left;
  rondo_trial_fn trial;
  void *context;
} shrinking;

static rondo_decision *find_recent(const shrinking *self, uint32_t key) {
  for (size_t i = self->count; i--;)
    if (self->kept[i].key == key) return &self->kept[i];
  return NULL;
}

/* An exact count of waits fits only as long as all other events do as they did. To wait always does
 * not depend on those, so more can be dropped; but it may not give the outcome.
 * Gives false if there are more than `most`, which are then left out. */
static bool transcribe(shrinking *self, const rondo_world *world, bool exact, size_t most) {
  self->count = 0;
  EACH_CHOICE (each, world) {
    if (each->type == RONDO_CHOICE_DURATION)
      rondo_schedule_decide(&self->base, each->key, each->value);
    if (!each->value || choice_is(each, RONDO_FORM_NOTE)) continue;
    bool went = choice_is(each, RONDO_FORM_WAIT) && !(each->flags & RONDO_CHOICE_WAITS);
    rondo_decision *earlier = went ? find_recent(self, each->key) : NULL;
    if (earlier && exact && each->flags & RONDO_CHOICE_HAS_NEXT) earlier->value = each->value;
    if (earlier) continue;
    if (self->count == most) return false;
    self->kept[self->count++] =
        (rondo_decision){each->key, choice_is(each, RONDO_FORM_WAIT) ? RONDO_ALWAYS : each->value};
  }
  return true;
}

static void assemble(shrinking *self, size_t from, size_t to) {
  schedule_copy(&self->candidate, &self->base);
  for (size_t i = 0; i < self->count; i++)
    if (i < from || i >= to)
      rondo_schedule_decide(&self->candidate, self->kept[i].key, self->kept[i].value);
}

/* Drops the decisions from `from` up to `to` if the outcome stays. */
static int try_without(shrinking *self, size_t from, size_t to) {
  if (!self->trials_left) return -ETIME;
  self->trials_left--;
  assemble(self, from, to);
  int stays = self->trial(self->context, &self->candidate);
  if (stays <= 0) return stays;
  memmove(self->kept + from, self->kept + to, (self->count - to) * sizeof *self->kept);
  self->count -= to - from;
  return 1;
}

/* From the end, since what comes after the cause is the likeliest to go. */
static int sweep(shrinking *self, size_t size) {
  int dropped = 0;
  for (size_t to = self->count, from = 0; to && (size == 1 || size < self->count); to = from) {
    from = to > size ? to - size : 0;
    int result = try_without(self, from, to);
    if (result < 0) return result;
    dropped |= result;
  }
  return dropped;
}

static void drop_all_but_the_cause(shrinking *self) {
  for (size_t size = (self->count + 1) / 2; self->count; size = (size + 1) / 2) {
    if (size > (self->count + 1) / 2) size = (self->count + 1) / 2;
    int dropped = sweep(self, size);
    if (dropped < 0 || (size == 1 && (!dropped || self->count == 1))) return;
  }
}

/* An event that need let only one or two others go first then shows which they are. */
static void shorten_wait(shrinking *self) {
  if (self->count != 1 || self->kept->value != RONDO_ALWAYS) return;
  int stays = 0;
  for (uint32_t waits = 1; waits <= SHORT_WAIT && !stays; waits++) {
    self->kept->value = waits;
    stays = try_without(self, 0, 0);
  }
  if (stays <= 0) self->kept->value = RONDO_ALWAYS;
}

int rondo_shrink(rondo_schedule *shrunk, const rondo_world *world, unsigned max_trials,
                 rondo_trial_fn trial, void *context) {
  if (!shrunk || !world || !trial) return -EINVAL;
  shrinking *self = malloc(sizeof *self + RONDO_MAX_DECISIONS * sizeof(rondo_decision));
  if (!self) return -ENOMEM;
  self->kept = (rondo_decision *)(self + 1);
  self->trials_left = max_trials;
  self->trial = trial;
  self->context = context;
  rondo_schedule_init(&self->base);
  self->base.max_delay = world->state->schedule.max_delay;
  self->base.format = world->state->schedule.format;
  self->base.flags = world->state->schedule.flags;
  int found = 0;
  /* A run that never ends has no end of decisions, but its cause lies near its start. */
  bool is_long = !transcribe(self, world, false, RONDO_MAX_DECISIONS);
  for (size_t most = FEW_DECISIONS; is_long && most < RONDO_MAX_DECISIONS && !found;
       most *= FEW_DECISIONS) {
    transcribe(self, world, false, most);
    found = try_without(self, 0, 0);
  }
  for (int exact = 0; exact <= 1 && !found; exact++) {
    transcribe(self, world, exact, RONDO_MAX_DECISIONS);
    found = try_without(self, 0, 0);
  }
  if (found > 0) {
    drop_all_but_the_cause(self);
    shorten_wait(self);
    assemble(self, 0, 0);
    schedule_copy(shrunk, &self->candidate);
  }
  free(self);
  return found > 0 ? 0 : -ENOENT;
}
