/* A token is refused, or gives a schedule that a new token gives again. */
#include <rondo.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer.h"

static void check_round_trip(const rondo_schedule *schedule) {
  static rondo_schedule again;
  char *token = rondo_schedule_token(schedule);
  assert(token && rondo_schedule_parse(&again, token, strlen(token)) == 0);
  size_t used =
      offsetof(rondo_schedule, decisions) + schedule->decision_count * sizeof(rondo_decision);
  assert(memcmp(schedule, &again, used) == 0);
  free(token);
}

/* Few changes to a token pass its checksum, so the bytes are also taken as decisions. */
static void decide_from(rondo_schedule *schedule, const uint8_t *data, size_t size) {
  rondo_schedule_init(schedule);
  rondo_decision each;
  for (size_t at = 0; at + sizeof each <= size; at += sizeof each) {
    memcpy(&each, data + at, sizeof each);
    rondo_schedule_decide(schedule, each.key, each.value);
    schedule->strategy = (rondo_strategy)(each.key % (RONDO_STRATEGY_RANDOM + 1));
    schedule->flags = each.key & RONDO_SCHEDULE_NO_SPLIT;
    schedule->seed = each.value;
    schedule->max_delay = (rondo_time)(each.key % (RONDO_LONGEST_MAX_DELAY / 1000 + 1)) * 1000;
    schedule->length = each.value;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static rondo_schedule schedule;
  if (rondo_schedule_parse(&schedule, (const char *)data, size) != 0)
    assert(schedule.decision_count == 0 && schedule.strategy == RONDO_STRATEGY_USUAL);
  check_round_trip(&schedule);
  decide_from(&schedule, data, size);
  check_round_trip(&schedule);
  return 0;
}
