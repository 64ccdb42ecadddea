#include "base/timer_wheel.h"

#include <string.h>

/* How many entries of a slot wheel_next will read to find the earliest. */
enum { SCAN_LIMIT = 16 };

typedef struct place {
  unsigned level, digit;
  uint64_t start; /* the slot's first notch */
} place;

void wheel_init(timer_wheel *wheel, uint64_t now) {
  wheel->now = now;
  list_init(&wheel->due);
  memset(wheel->occupied, 0, sizeof wheel->occupied);
}

/* Everything on a level is due before anything on the levels above it. */
static bool first_slot(const timer_wheel *wheel, place *first) {
  for (unsigned level = 0; level < WHEEL_LEVELS; level++) {
    if (!wheel->occupied[level]) continue;
    unsigned digit = (unsigned)__builtin_ctzll(wheel->occupied[level]);
    unsigned shift = level * WHEEL_BITS;
    uint64_t above = wheel->now >> shift & ~(uint64_t)(WHEEL_SLOTS - 1);
    *first = (place){level, digit, (above | digit) << shift};
    return true;
  }
  return false;
}

static void enter_slot(timer_wheel *wheel, place place) {
  list *slot = &wheel->slots[place.level * WHEEL_SLOTS + place.digit];
  wheel->occupied[place.level] &= ~(UINT64_C(1) << place.digit);
  wheel->now = place.start;
  if (place.level == 0) {
    list_splice(&wheel->due, slot);
    return;
  }
  for (list *node = slot->next, *next; node != slot; node = next) {
    next = node->next;
    wheel_add(wheel, (wheel_entry *)node);
  }
}

void wheel_advance(timer_wheel *wheel, uint64_t limit) {
  while (list_empty(&wheel->due) && wheel->now < limit) {
    place first;
    if (first_slot(wheel, &first) && first.start <= limit)
      enter_slot(wheel, first);
    else
      wheel->now = limit;
  }
}

uint64_t wheel_next(const timer_wheel *wheel) {
  if (!list_empty(&wheel->due)) return wheel->now;
  place first;
  if (!first_slot(wheel, &first)) return WHEEL_EMPTY;
  if (first.level == 0) return first.start;
  uint64_t earliest = WHEEL_EMPTY;
  unsigned scanned = 0;
  LIST_EACH (node, &wheel->slots[first.level * WHEEL_SLOTS + first.digit]) {
    if (++scanned > SCAN_LIMIT) return first.start;
    uint64_t notch = ((wheel_entry *)node)->notch;
    if (notch < earliest) earliest = notch;
  }
  return earliest;
}
