#include "search/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "schedule/choice.h"
#include "schedule/hash.h"
#include "schedule/world.h"

int history_keep_schedule(history *history, const rondo_schedule *schedule) {
  history->strategy = schedule->strategy;
  history->seed = schedule->seed;
  history->decisions = calloc(schedule->decision_count + 1, sizeof(rondo_decision));
  if (!history->decisions) return -ENOMEM;
  history->decision_count = schedule->decision_count;
  memcpy(history->decisions, schedule->decisions,
         schedule->decision_count * sizeof(rondo_decision));
  return 0;
}

int history_keep_run(history *history, const rondo_world *world) {
  const rondo_choice *log = world->state->choices;
  size_t logged = (size_t)(world_log_end(world) - log);
  history->reported = true;
  history->marks = world->state->marks;
  history->sampled = logged > MAX_KEPT_CHOICES;
  size_t count = history->sampled ? MAX_KEPT_CHOICES : logged;
  history->choices = calloc(count + 1, sizeof(rondo_choice));
  if (!history->choices) return -ENOMEM;
  for (size_t i = 0; i < count; i++) {
    const rondo_choice *choice = &log[i * logged / count];
    if (!choice_is(choice, RONDO_FORM_NOTE)) history->choices[history->choice_count++] = *choice;
  }
  return 0;
}

void history_restore(const history *history, rondo_schedule *schedule) {
  schedule->strategy = history->strategy;
  schedule->seed = history->seed;
  schedule->decision_count = history->decision_count;
  memcpy(schedule->decisions, history->decisions, history->decision_count * sizeof(rondo_decision));
}

uint32_t history_sum(const history *history, uint32_t count) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < count && i < history->choice_count; i++)
    sum = mix(sum, history->choices[i].key);
  return sum;
}

void history_forget(history *history) {
  free(history->decisions);
  free(history->choices);
  history->decisions = NULL;
  history->choices = NULL;
  history->decision_count = history->choice_count = 0;
}
