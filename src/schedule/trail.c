/* What a token keeps of its run, and whether another run has kept to that. */
#include "schedule/decisions.h"
#include "schedule/hash.h"
#include "schedule/world.h"

static rondo_world_report report_of(const rondo_world *world) {
  rondo_world_report report = {.size = sizeof report};
  rondo_world_get_report(world, &report);
  return report;
}

static bool is_choice(const rondo_choice *entry) { return entry->type < RONDO_CHOICE_NOTE; }

/* Which checksum ends with the choice of this number, from 1; or -1. */
static int checkpoint_at(uint32_t number, uint32_t length) {
  if (number == length) return (int)trail_size(length) - 1;
  bool is_power = !(number & (number - 1));
  return is_power && __builtin_ctz(number) < RONDO_TRAIL_SIZE - 1 ? __builtin_ctz(number) : -1;
}

void rondo_world_get_schedule(const rondo_world *world, rondo_schedule *schedule) {
  rondo_world_report run = report_of(world);
  schedule_copy(schedule, &world_state_of(world)->schedule);
  schedule->length = 0;
  for (size_t i = 0; i < run.choice_count; i++) schedule->length += is_choice(&run.choices[i]);
  uint32_t sum = 0, number = 0;
  for (const rondo_choice *entry = run.choices; entry < run.choices + run.choice_count; entry++) {
    if (entry->type == RONDO_CHOICE_DURATION)
      rondo_schedule_decide(schedule, entry->key, entry->value);
    if (!is_choice(entry)) continue;
    sum = mix(sum, entry->key);
    int checkpoint = checkpoint_at(++number, schedule->length);
    if (checkpoint >= 0) schedule->trail[checkpoint] = (uint8_t)sum;
  }
}

bool rondo_world_diverged(const rondo_world *world, size_t *first, size_t *last) {
  rondo_world_report run = report_of(world);
  const rondo_schedule *schedule = &world_state_of(world)->schedule;
  uint32_t sum = 0, number = 0;
  *first = *last = run.choice_count;
  for (size_t i = 0; schedule->length && i < run.choice_count; i++) {
    if (!is_choice(&run.choices[i])) continue;
    if (*first == run.choice_count) *first = i;
    *last = i;
    if (++number > schedule->length) return true;
    sum = mix(sum, run.choices[i].key);
    int checkpoint = checkpoint_at(number, schedule->length);
    if (checkpoint < 0) continue;
    if (schedule->trail[checkpoint] != (uint8_t)sum) return true;
    *first = *last = run.choice_count;
  }
  return number < schedule->length;
}
