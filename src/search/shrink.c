/* Turns a run into decisions, and drops as many of those as its outcome allows. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "schedule/choice.h"
#include "schedule/decisions.h"
#include "schedule/world.h"

enum { FEW_DECISIONS = 8, SHORT_WAIT = 2 };

typedef struct shrinking {
  const rondo_world *world;
  rondo_decision *kept; /* at first by rank, and then in the order of the run */
  size_t count;
  rondo_schedule base, candidate;
  unsigned ranks, trials_left;
  rondo_rank_fn rank;
  rondo_trial_fn trial;
  void *context;
} shrinking;

static unsigned rank_of(const shrinking *self, const rondo_choice *choice) {
  return self->rank ? self->rank(self->context, choice) : 0;
}

static rondo_decision *find_recent(const shrinking *self, uint32_t key) {
  for (size_t i = self->count; i--;)
    if (self->kept[i].key == key) return &self->kept[i];
  return NULL;
}

/* An exact count of waits fits only as long as all other events do as they did. To wait always does
 * not depend on those, so more can be dropped; but it may not give the outcome.
 * Gives false if there are more than `most`, which are then left out. */
static bool transcribe_rank(shrinking *self, unsigned rank, bool exact, size_t most) {
  EACH_CHOICE (each, self->world) {
    if (!each->value || choice_is(each, RONDO_FORM_NOTE) || rank_of(self, each) != rank) continue;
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

static bool transcribe(shrinking *self, unsigned ranks, bool exact, size_t most) {
  self->count = 0;
  for (unsigned rank = 0; rank < ranks; rank++)
    if (!transcribe_rank(self, rank, exact, most)) return false;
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

/* Finds decisions that give the outcome at all, with as few ranks as it can. `least` is then the
 * length below which no start of the list is worth a try. */
static int reproduce(shrinking *self, size_t *least) {
  int found = 0;
  for (unsigned ranks = 1; ranks <= self->ranks && !found; ranks++) {
    /* A run that never ends has no end of decisions, but its cause lies near its start. */
    bool is_long = !transcribe(self, ranks, false, RONDO_MAX_DECISIONS);
    for (size_t most = is_long ? FEW_DECISIONS : RONDO_MAX_DECISIONS;
         most <= RONDO_MAX_DECISIONS && !found; most *= FEW_DECISIONS) {
      transcribe(self, ranks, false, most);
      if (self->count < *least || (!self->count && ranks < self->ranks)) continue;
      found = try_without(self, 0, 0);
      if (!found) *least = self->count + 1;
    }
  }
  if (found) return found;
  *least = 0;
  transcribe(self, self->ranks, true, RONDO_MAX_DECISIONS);
  return try_without(self, 0, 0);
}

/* Cuts the list to its shortest start that gives the outcome, by bisection. */
static int cut_end(shrinking *self, size_t least) {
  while (least < self->count) {
    size_t middle = (least + self->count) / 2;
    int stays = try_without(self, middle, self->count);
    if (stays < 0) return stays;
    if (!stays) least = middle + 1;
  }
  return 0;
}

/* The last decision of such a start is needed. It moves to the front, and unless those in front
 * are enough, the rest is cut again. */
static void drop_all_but_the_cause(shrinking *self, size_t least) {
  for (size_t needed = 1; needed <= self->count; least = ++needed) {
    if (cut_end(self, least) < 0 || !self->count) return;
    rondo_decision last = self->kept[self->count - 1];
    memmove(self->kept + 1, self->kept, (self->count - 1) * sizeof last);
    self->kept[0] = last;
    if (needed < self->count && try_without(self, needed, self->count) < 0) return;
  }
  /* One may have been needed only to undo another that has since gone. */
  for (size_t i = self->count; i-- > 1;) try_without(self, i, i + 1);
}

/* An event that need let only one or two others go first then shows which they are. But with an
 * outside server the date is real, so a test runner reports its progress at moments of its own, and
 * such a message would use up one of the waits. */
static void shorten_wait(shrinking *self) {
  if (self->world->state->marks & RONDO_WORLD_OUTSIDE) return;
  if (self->count != 1 || self->kept->value != RONDO_ALWAYS) return;
  int stays = 0;
  for (uint32_t waits = 1; waits <= SHORT_WAIT && !stays; waits++) {
    self->kept->value = waits;
    stays = try_without(self, 0, 0);
  }
  if (stays <= 0) self->kept->value = RONDO_ALWAYS;
}

/* The usual order, under the same conditions. */
static void set_base(shrinking *self) {
  rondo_schedule *base = &self->base;
  schedule_copy(base, &self->world->state->schedule);
  base->strategy = RONDO_STRATEGY_USUAL;
  base->seed = base->length = base->outcome = base->decision_count = 0;
  memset(base->trail, 0, sizeof base->trail);
  EACH_CHOICE (each, self->world)
    if (each->type == RONDO_CHOICE_DURATION && rank_of(self, each) < self->ranks)
      rondo_schedule_decide(base, each->key, each->value);
}

int rondo_shrink_ranked(rondo_schedule *shrunk, const rondo_world *world, unsigned ranks,
                        rondo_rank_fn rank, unsigned max_trials, rondo_trial_fn trial,
                        void *context) {
  if (!shrunk || !world || !trial) return -EINVAL;
  shrinking *self = malloc(sizeof *self + RONDO_MAX_DECISIONS * sizeof(rondo_decision));
  if (!self) return -ENOMEM;
  *self = (shrinking){.world = world,
                      .kept = (rondo_decision *)(self + 1),
                      .ranks = ranks,
                      .trials_left = max_trials,
                      .rank = rank,
                      .trial = trial,
                      .context = context};
  set_base(self);
  size_t least = 0;
  int found = reproduce(self, &least);
  if (found > 0) {
    drop_all_but_the_cause(self, least);
    shorten_wait(self);
    assemble(self, 0, 0);
    schedule_copy(shrunk, &self->candidate);
  }
  free(self);
  return found > 0 ? 0 : -ENOENT;
}

int rondo_shrink(rondo_schedule *shrunk, const rondo_world *world, unsigned max_trials,
                 rondo_trial_fn trial, void *context) {
  return rondo_shrink_ranked(shrunk, world, 1, NULL, max_trials, trial, context);
}
