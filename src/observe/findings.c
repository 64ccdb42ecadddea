#include "observe/findings.h"

/* One step is no chain: a short callback may be followed by a long tick. */
enum { STEPS_OF_A_CHAIN = 2 };

void findings_add(findings *it, const rondo_sample *sample, rondo_time time, bool is_loading) {
  /* The first has only a sample from before the stall to compare with. */
  if (it->samples++ && sample->progress <= RONDO_STALL_BATCH && !is_loading)
    it->progress[sample->progress]++;
  it->was_loading = is_loading;
  it->met_program = sample->callback != NULL;
  if (is_loading)
    it->loading += time;
  else
    profile_add(&it->profile, sample, time);
}

bool findings_show_progress(const findings *it) {
  return it->progress[RONDO_STALL_TICKS] || it->progress[RONDO_STALL_PROMISES] ||
         it->progress[RONDO_STALL_BATCH];
}

rondo_stall_cause findings_cause(const findings *it, const rondo_stall *stall,
                                 rondo_time unanswered) {
  const unsigned *seen = it->progress;
  unsigned queued = seen[RONDO_STALL_TICKS] + seen[RONDO_STALL_PROMISES];
  rondo_time half = (stall->duration - it->loading) / 2;
  if (stall->collecting >= stall->duration / 2) return RONDO_STALL_COLLECTION;
  if (queued + seen[RONDO_STALL_BATCH] < STEPS_OF_A_CHAIN)
    return it->profile.native_time + unanswered >= half ? RONDO_STALL_NATIVE : RONDO_STALL_CALLBACK;
  if (seen[RONDO_STALL_BATCH] >= queued) return RONDO_STALL_BATCH;
  return seen[RONDO_STALL_PROMISES] > seen[RONDO_STALL_TICKS] ? RONDO_STALL_PROMISES
                                                              : RONDO_STALL_TICKS;
}

void findings_clear(findings *it) {
  profile_clear(&it->profile);
  *it = (findings){0};
}
