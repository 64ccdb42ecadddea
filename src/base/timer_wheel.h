/* A hierarchical timing wheel. Adding and removing take constant time, and entries come out in the
 * order of their notches, and then in the order in which they were added.
 *
 * Time is counted in notches, read as digits of six bits. An entry lies on the level of the highest
 * digit in which it differs from `now`, in the slot of that digit. When `now` enters a slot, its
 * entries move down. So entries with the same notch always share one list, and ties keep their
 * order without any sorting. */
#ifndef BASE_TIMER_WHEEL_H
#define BASE_TIMER_WHEEL_H

#include <stdint.h>

#include "base/list.h"

enum { WHEEL_BITS = 6, WHEEL_SLOTS = 1 << WHEEL_BITS, WHEEL_LEVELS = 9 };
#define WHEEL_EMPTY UINT64_MAX

typedef struct wheel_entry {
  list link;
  uint64_t notch; /* less than 1 << WHEEL_BITS * WHEEL_LEVELS */
} wheel_entry;

typedef struct timer_wheel {
  uint64_t now;
  list due; /* the entries whose notch is not after `now` */
  uint64_t occupied[WHEEL_LEVELS];
  list slots[WHEEL_LEVELS * WHEEL_SLOTS]; /* a slot is initialised only while it is occupied */
} timer_wheel;

void wheel_init(timer_wheel *wheel, uint64_t now);

static inline void wheel_add(timer_wheel *wheel, wheel_entry *entry) {
  list *slot = &wheel->due;
  if (entry->notch > wheel->now) {
    unsigned level = (63 - (unsigned)__builtin_clzll(entry->notch ^ wheel->now)) / WHEEL_BITS;
    unsigned digit = entry->notch >> level * WHEEL_BITS & (WHEEL_SLOTS - 1);
    slot = &wheel->slots[level * WHEEL_SLOTS + digit];
    if (!(wheel->occupied[level] >> digit & 1)) {
      wheel->occupied[level] |= UINT64_C(1) << digit;
      list_init(slot);
    }
  }
  list_append(slot, &entry->link);
}

/* Also takes an entry out of any list of the caller's. */
static inline void wheel_remove(timer_wheel *wheel, wheel_entry *entry) {
  if (entry->link.next == entry->link.prev) {
    size_t slot = ((uintptr_t)entry->link.next - (uintptr_t)wheel->slots) / sizeof(list);
    if (slot < (size_t)WHEEL_LEVELS * WHEEL_SLOTS)
      wheel->occupied[slot / WHEEL_SLOTS] &= ~(UINT64_C(1) << slot % WHEEL_SLOTS);
  }
  list_remove(&entry->link);
}

/* Moves `now` on until something is due, but not past `limit`. */
void wheel_advance(timer_wheel *wheel, uint64_t limit);

/* Removes and returns the first entry whose notch is not after `limit`, or NULL. */
static inline wheel_entry *wheel_take(timer_wheel *wheel, uint64_t limit) {
  if (list_empty(&wheel->due)) wheel_advance(wheel, limit);
  return (wheel_entry *)list_shift(&wheel->due);
}

/* The notch at which something is next due, or WHEEL_EMPTY. Where finding it would take long, this
 * is an earlier notch, after `now`: advance to it and ask again. */
uint64_t wheel_next(const timer_wheel *wheel);

#endif
