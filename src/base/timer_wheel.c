#include "base/timer_wheel.h"

#include <assert.h>
#include <string.h>

/* How many entries of a slot wheel_next will read to find the earliest. */
enum { SCAN_LIMIT = 16 };

typedef struct slot_position {
  unsigned level, digit;
  uint64_t start; /* the time at which `now` reaches the slot */
} slot_position;

static wheel_entry *entry_of(list *link) { return CONTAINER_OF(link, wheel_entry, link); }

void wheel_init(timer_wheel *wheel, uint64_t now) {
  memset(wheel, 0, offsetof(timer_wheel, slots));
  wheel->now = now;
  list_init(&wheel->slots[WHEEL_DUE]);
}

void wheel_add(timer_wheel *wheel, wheel_entry *entry, uint64_t expiry) {
  size_t slot = WHEEL_DUE;
  if (expiry > wheel->now) {
    unsigned level = (63 - (unsigned)__builtin_clzll(expiry ^ wheel->now)) / WHEEL_BITS;
    unsigned digit = expiry >> level * WHEEL_BITS & (WHEEL_SLOTS - 1);
    assert(level < WHEEL_LEVELS);
    slot = level * WHEEL_SLOTS + digit;
    if (!(wheel->occupied[level] >> digit & 1)) {
      wheel->occupied[level] |= UINT64_C(1) << digit;
      list_init(&wheel->slots[slot]);
    }
  }
  entry->expiry = expiry;
  list_append(&wheel->slots[slot], &entry->link);
}

/* Finds the occupied slot that `now` reaches first, which is always on the lowest level in use. */
static bool first_slot(const timer_wheel *wheel, slot_position *first) {
  for (unsigned level = 0; level < WHEEL_LEVELS; level++) {
    if (!wheel->occupied[level]) continue;
    unsigned digit = (unsigned)__builtin_ctzll(wheel->occupied[level]);
    unsigned shift = level * WHEEL_BITS;
    uint64_t above = wheel->now >> shift & ~(uint64_t)(WHEEL_SLOTS - 1);
    *first = (slot_position){level, digit, (above | digit) << shift};
    return true;
  }
  return false;
}

/* Moves `now` to the slot's start, and cascades its entries. */
static void enter_slot(timer_wheel *wheel, slot_position at) {
  list *slot = &wheel->slots[at.level * WHEEL_SLOTS + at.digit];
  assert(at.start > wheel->now && !list_empty(slot));
  wheel->occupied[at.level] &= ~(UINT64_C(1) << at.digit);
  wheel->now = at.start;
  if (at.level == 0) {
    list_splice(&wheel->slots[WHEEL_DUE], slot);
    return;
  }
  for (list *node = slot->next, *next; node != slot; node = next) {
    next = node->next;
    wheel_add(wheel, entry_of(node), entry_of(node)->expiry);
  }
}

void wheel_advance(timer_wheel *wheel, uint64_t limit) {
  while (list_empty(&wheel->slots[WHEEL_DUE]) && wheel->now < limit) {
    slot_position first;
    if (first_slot(wheel, &first) && first.start <= limit)
      enter_slot(wheel, first);
    else
      wheel->now = limit;
  }
}

wheel_entry *wheel_take(timer_wheel *wheel, uint64_t limit) {
  if (list_empty(&wheel->slots[WHEEL_DUE])) wheel_advance(wheel, limit);
  list *first = list_shift(&wheel->slots[WHEEL_DUE]);
  return first ? entry_of(first) : NULL;
}

uint64_t wheel_next(const timer_wheel *wheel) {
  if (!list_empty(&wheel->slots[WHEEL_DUE])) return wheel->now;
  slot_position first;
  if (!first_slot(wheel, &first)) return WHEEL_EMPTY;
  if (first.level == 0) return first.start;
  uint64_t earliest = WHEEL_EMPTY;
  unsigned scanned = 0;
  LIST_EACH (node, &wheel->slots[first.level * WHEEL_SLOTS + first.digit]) {
    if (++scanned > SCAN_LIMIT) return first.start;
    if (entry_of(node)->expiry < earliest) earliest = entry_of(node)->expiry;
  }
  return earliest;
}
