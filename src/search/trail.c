#include "search/trail.h"

#include "schedule/choice.h"
#include "schedule/decisions.h"
#include "schedule/hash.h"
#include "schedule/world.h"

/* Which checksum ends with the choice of this number, from 1; or -1. */
static int checksum_at(uint32_t number, uint32_t length) {
  if (number == length) return (int)trail_size(length) - 1;
  bool is_power = !(number & (number - 1));
  return is_power && __builtin_ctz(number) < RONDO_TRAIL_SIZE - 1 ? __builtin_ctz(number) : -1;
}

void rondo_world_set_status(rondo_world *world, int status) {
  world->state->outcome = (uint32_t)status + 1;
}

void rondo_world_get_schedule(const rondo_world *world, rondo_schedule *schedule) {
  schedule_copy(schedule, &world->state->schedule);
  schedule->outcome = world->state->outcome;
  schedule->length = 0;
  EACH_CHOICE (each, world) schedule->length += !choice_is(each, RONDO_FORM_NOTE);
  uint32_t sum = 0, number = 0;
  EACH_CHOICE (each, world) {
    if (each->type == RONDO_CHOICE_DURATION)
      rondo_schedule_decide(schedule, each->key, each->value);
    if (choice_is(each, RONDO_FORM_NOTE) || number == schedule->length) continue;
    sum = mix(sum, each->key);
    int checksum = checksum_at(++number, schedule->length);
    if (checksum >= 0) schedule->trail[checksum] = (uint8_t)sum;
  }
}

bool rondo_world_diverged(const rondo_world *world, size_t *first, size_t *last) {
  const rondo_schedule *schedule = &world->state->schedule;
  const rondo_choice *log = world->state->choices;
  size_t count = (size_t)(world_log_end(world) - log);
  uint32_t sum = 0, number = 0;
  *first = *last = count;
  for (size_t i = 0; schedule->length && i < count; i++) {
    if (choice_is(&log[i], RONDO_FORM_NOTE)) continue;
    if (*first == count) *first = i;
    *last = i;
    if (++number > schedule->length) return true;
    sum = mix(sum, log[i].key);
    int checksum = checksum_at(number, schedule->length);
    if (checksum < 0) continue;
    if (schedule->trail[checksum] != (uint8_t)sum) return true;
    *first = *last = count;
  }
  return number < schedule->length;
}
