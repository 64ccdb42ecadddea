#include "search/reversal.h"

#include <stdlib.h>

#include "schedule/choice.h"
#include "schedule/priority.h"

enum { MAX_RANKS = 12 }; /* Each lengthens the token. */

/* An operation, with all that followed from it. */
typedef struct chain {
  const rondo_choice *first;
  uint32_t end; /* the index of its last event */
} chain;

static chain *find(chain *chains, size_t count, uint32_t source) {
  while (source && count--)
    if (chains[count].first->source == source) return &chains[count];
  return NULL;
}

static size_t find_chains(const history *usual, chain *chains) {
  size_t count = 0;
  for (uint32_t i = 0; i < usual->choice_count; i++) {
    const rondo_choice *choice = &usual->choices[i];
    if (!choice_is(choice, RONDO_FORM_WAIT)) continue;
    chain *own = find(chains, count, choice->source);
    if (!own) *(own = &chains[count++]) = (chain){.first = choice};
    own->end = i;
  }
  for (size_t i = count; i--;) {
    chain *parent = find(chains, i, chains[i].first->parent);
    if (parent && parent->end < chains[i].end) parent->end = chains[i].end;
  }
  return count;
}

static bool are_siblings(const chain *one, const chain *other) {
  return one->first->parent == other->first->parent && one->first->actor == other->first->actor;
}

/* The exit of a child, and a listener, end late by their nature. */
static bool competes(const chain *chain) {
  return chain->first->kind != RONDO_KIND_ACCEPT && chain->first->kind != RONDO_KIND_PROCESS;
}

static bool was_overtaken(const chain *chains, size_t count, const chain *older) {
  for (const chain *each = chains; each < chains + count; each++)
    if (competes(each) && are_siblings(each, older) && each->first->age > older->first->age &&
        each->end < older->end)
      return true;
  return false;
}

void reversal_plan(const history *usual, rondo_schedule *schedule) {
  chain *chains = usual->sampled ? NULL : calloc(usual->choice_count + 1, sizeof *chains);
  size_t count = chains ? find_chains(usual, chains) : 0;
  /* The last chains come first, since a test runner's own start comes before the tests. */
  for (size_t i = count; i-- && schedule->decision_count < MAX_RANKS;)
    if (competes(&chains[i]) && was_overtaken(chains, count, &chains[i]))
      rondo_schedule_decide(schedule, priority_rank_key(chains[i].first->source),
                            chains[i].end + 1);
  free(chains);
}
