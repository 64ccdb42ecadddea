#include "schedule/decisions.h"

#include <errno.h>
#include <string.h>

void rondo_schedule_init(rondo_schedule *schedule) {
  memset(schedule, 0, offsetof(rondo_schedule, decisions));
  schedule->max_delay = RONDO_DEFAULT_MAX_DELAY;
  schedule->format = LATEST_FORMAT;
}

bool schedule_flags_are_valid(uint64_t flags) {
  uint64_t splits = RONDO_SCHEDULE_NO_SPLIT | RONDO_SCHEDULE_SPLIT;
  return !(flags & ~(splits | RONDO_SCHEDULE_LONG_DELAYS | RONDO_SCHEDULE_REAL_DATE |
                     RONDO_SCHEDULE_PINNED)) &&
         (flags & splits) != splits;
}

bool schedule_is_valid(const rondo_schedule *schedule) {
  if ((unsigned)schedule->strategy > RONDO_STRATEGY_RANDOM) return false;
  if (schedule->max_delay > RONDO_LONGEST_MAX_DELAY || schedule->max_delay % 1000) return false;
  if (schedule->format > LATEST_FORMAT || !schedule_flags_are_valid(schedule->flags)) return false;
  if (schedule->format < 2 && schedule->flags & ~(uint32_t)RONDO_SCHEDULE_NO_SPLIT) return false;
  if (schedule->decision_count > RONDO_MAX_DECISIONS) return false;
  for (uint32_t i = 1; i < schedule->decision_count; i++)
    if (schedule->decisions[i - 1].key >= schedule->decisions[i].key) return false;
  return true;
}

void schedule_copy(rondo_schedule *to, const rondo_schedule *from) {
  memmove(to, from,
          offsetof(rondo_schedule, decisions) + from->decision_count * sizeof(rondo_decision));
}

static uint32_t count_below(const rondo_schedule *schedule, uint32_t key) {
  uint32_t low = 0;
  for (uint32_t high = schedule->decision_count; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (schedule->decisions[middle].key < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const rondo_decision *schedule_find(const rondo_schedule *schedule, uint32_t key) {
  uint32_t at = count_below(schedule, key);
  bool found = at < schedule->decision_count && schedule->decisions[at].key == key;
  return found ? &schedule->decisions[at] : NULL;
}

int rondo_schedule_decide(rondo_schedule *schedule, uint32_t key, uint32_t value) {
  if (!schedule) return -EINVAL;
  uint32_t at = count_below(schedule, key);
  rondo_decision *place = &schedule->decisions[at];
  if (!schedule_find(schedule, key)) {
    if (schedule->decision_count == RONDO_MAX_DECISIONS) return -ENOSPC;
    memmove(place + 1, place, (schedule->decision_count++ - at) * sizeof *place);
  }
  *place = (rondo_decision){key, value};
  return 0;
}
