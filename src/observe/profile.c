/* Stacks form a tree, with the outermost frames at its root. A culprit is a deepest branch that has
 * enough of the time which no deeper culprit has. So two callers of one helper are two culprits,
 * and a function whose time is spread over many lines is one. */
#include "observe/profile.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STACKS = 512, LEVELS = 16 };

static const char *or_empty(const char *text) { return text ? text : ""; }

bool culprit_from(culprit *it, const rondo_sample *sample, rondo_time time) {
  *it = (culprit){.time = time,
                  .samples = 1,
                  .native = sample->flags & RONDO_SAMPLE_NATIVE,
                  .callback = strdup(or_empty(sample->callback)),
                  .request = strdup(or_empty(sample->request)),
                  .stack = strdup(or_empty(sample->stack))};
  if (it->callback && it->request && it->stack) return true;
  culprit_free(it);
  return false;
}

rondo_sample sample_from(const culprit *it) {
  return (rondo_sample){.size = sizeof(rondo_sample),
                        .callback = *it->callback ? it->callback : NULL,
                        .stack = it->stack,
                        .request = it->request,
                        .flags = it->native ? RONDO_SAMPLE_NATIVE : 0};
}

void culprit_free(culprit *it) {
  free(it->callback);
  free(it->request);
  free(it->stack);
  *it = (culprit){0};
}

static bool is_same(const culprit *it, const rondo_sample *sample) {
  return strcmp(it->stack, or_empty(sample->stack)) == 0 &&
         strcmp(it->request, or_empty(sample->request)) == 0 &&
         strcmp(it->callback, or_empty(sample->callback)) == 0;
}

void profile_add(profile *profile, const rondo_sample *sample, rondo_time time) {
  profile->time += time;
  if (sample->flags & RONDO_SAMPLE_NATIVE) profile->native_time += time;
  for (size_t i = 0; i < profile->count; i++) {
    if (!is_same(&profile->stacks[i], sample)) continue;
    profile->stacks[i].time += time;
    profile->stacks[i].samples++;
    return;
  }
  culprit *grown = profile->count < MOST_STACKS
                       ? reallocarray(profile->stacks, profile->count + 1, sizeof *grown)
                       : NULL;
  if (!grown) return;
  profile->stacks = grown;
  profile->count += culprit_from(&grown[profile->count], sample, time);
}

void profile_clear(profile *profile) {
  for (size_t i = 0; i < profile->count; i++) culprit_free(&profile->stacks[i]);
  free(profile->stacks);
  *profile = (struct profile){0};
}

typedef struct leaf {
  const culprit *of;
  char *located; /* or NULL */
  /* A hash of its outermost frame, of its two outermost, and so on. The last has the request too.
   */
  uint64_t branches[LEVELS + 1];
  bool is_taken;
} leaf;

static uint64_t hash_more(uint64_t hash, const char *text, size_t length) {
  while (length--) hash = (hash ^ (unsigned char)*text++) * 0x100000001b3;
  return hash;
}

static const char *stack_of(const leaf *it) { return it->located ? it->located : it->of->stack; }

/* A frame counts up to its last colon, which leaves its column out. */
static void hash_branches(leaf *it) {
  const char *stack = stack_of(it), *end = stack + strlen(stack);
  uint64_t hash = hash_more(1, it->of->callback, strlen(it->of->callback));
  for (size_t level = 0; level < LEVELS; level++) {
    const char *newline = end > stack ? memrchr(stack, '\n', (size_t)(end - 1 - stack)) : NULL;
    const char *start = newline ? newline + 1 : stack;
    const char *colon = memrchr(start, ':', (size_t)(end - start));
    it->branches[level] = hash = hash_more(hash, start, (size_t)((colon ? colon : end) - start));
    end = start;
  }
  it->branches[LEVELS] = hash_more(hash, it->of->request, strlen(it->of->request));
}

/* The longest leaf speaks for its branch. */
static void add_culprit(culprits *found, const leaf *longest, rondo_time time) {
  rondo_sample sample = sample_from(longest->of);
  sample.stack = stack_of(longest);
  size_t rank = found->count;
  while (rank && found->all[rank - 1].time < time) rank--;
  culprit made;
  if (rank == MOST_CULPRITS || !culprit_from(&made, &sample, time)) return;
  if (found->count == MOST_CULPRITS) culprit_free(&found->all[--found->count]);
  memmove(found->all + rank + 1, found->all + rank, (found->count++ - rank) * sizeof made);
  found->all[rank] = made;
  found->identity += longest->branches[LEVELS];
}

typedef struct search {
  leaf *leaves;
  size_t count;
  rondo_time least;
  rondo_time least_alone; /* One sample may have caught a moment without a CPU. */
  culprits found;
} search;

static void try_branch(search *search, size_t level, uint64_t branch) {
  const leaf *longest = NULL;
  rondo_time time = 0;
  unsigned samples = 0;
  for (const leaf *it = search->leaves; it < search->leaves + search->count; it++) {
    if (it->is_taken || it->branches[level] != branch) continue;
    time += it->of->time;
    samples += it->of->samples + it->of->native;
    if (!longest || it->of->time > longest->of->time) longest = it;
  }
  if (!longest || time < (samples > 1 ? search->least : search->least_alone)) return;
  add_culprit(&search->found, longest, time);
  for (leaf *it = search->leaves; it < search->leaves + search->count; it++)
    it->is_taken |= it->branches[level] == branch;
}

/* A stack without the program's code counts only if there is no other, or for a native call. */
static void make_leaves(search *search, const profile *profile, locate_fn locate) {
  bool has_program = false;
  for (size_t i = 0; i < profile->count; i++) has_program |= *profile->stacks[i].callback != '\0';
  for (const culprit *each = profile->stacks; each < profile->stacks + profile->count; each++) {
    if (has_program && !*each->callback && !each->native) continue;
    leaf *it = &search->leaves[search->count++];
    *it = (leaf){.of = each, .located = locate ? locate(each->stack) : NULL};
    hash_branches(it);
  }
}

culprits culprits_find(const profile *profile, locate_fn locate, rondo_time enough) {
  search search = {.leaves = profile->count ? calloc(profile->count, sizeof(leaf)) : NULL,
                   .least = profile->time / 20 < enough ? profile->time / 20 : enough,
                   .least_alone = profile->time / 7};
  if (!search.leaves) return search.found;
  make_leaves(&search, profile, locate);
  const leaf *longest = search.leaves;
  for (size_t level = LEVELS + 1; level--;) {
    for (const leaf *it = search.leaves; it < search.leaves + search.count; it++) {
      if (it->of->time > longest->of->time) longest = it;
      if (!it->is_taken) try_branch(&search, level, it->branches[level]);
    }
  }
  if (!search.found.count) add_culprit(&search.found, longest, longest->of->time);
  for (size_t i = 0; i < search.count; i++) free(search.leaves[i].located);
  free(search.leaves);
  return search.found;
}

void culprits_free(culprits *found) {
  for (size_t i = 0; i < found->count; i++) culprit_free(&found->all[i]);
  found->count = found->identity = 0;
}
