/* What the watchdog has learned of one long callback, and what it concludes. */
#ifndef OBSERVE_FINDINGS_H
#define OBSERVE_FINDINGS_H

#include "observe/profile.h"

/* Zeroed, it is empty. */
typedef struct findings {
  profile profile;
  unsigned samples;
  unsigned progress[RONDO_STALL_BATCH + 1]; /* samples by their progress, since the last report */
  rondo_time loading;                       /* spent on modules at start-up, which is no stall */
  bool was_loading, met_program;            /* at the last sample */
} findings;

/* The sample stands for `time`. */
void findings_add(findings *it, const rondo_sample *sample, rondo_time time, bool is_loading);

/* Whether ticks, microtasks or an engine's callbacks have gone by since the last report. */
bool findings_show_progress(const findings *it);

/* `unanswered` is the last part of the stall, for which the engine has given no sample. */
rondo_stall_cause findings_cause(const findings *it, const rondo_stall *stall,
                                 rondo_time unanswered);

void findings_clear(findings *it);

#endif
