/* What a search keeps of one run. */
#ifndef SEARCH_HISTORY_H
#define SEARCH_HISTORY_H

#include <rondo/schedule.h>

/* Of a longer log, it keeps an even sample. */
enum { MAX_KEPT_CHOICES = 4096 };

typedef struct history {
  rondo_strategy strategy;
  uint32_t seed;
  rondo_decision *decisions;
  uint32_t decision_count;

  bool reported, sampled;
  unsigned marks;
  rondo_choice *choices;
  uint32_t choice_count;
} history;

int history_keep_schedule(history *history, const rondo_schedule *schedule);
int history_keep_run(history *history, const rondo_world *world);

/* Into a schedule that has its max_delay. */
void history_restore(const history *history, rondo_schedule *schedule);

/* A checksum of the first choices. */
uint32_t history_sum(const history *history, uint32_t count);

void history_forget(history *history);

#endif
