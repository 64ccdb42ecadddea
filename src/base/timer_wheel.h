/* A hierarchical timing wheel. Adding and removing an entry take constant time. Entries come out in
 * the order of their expiry times, and ties in the order in which they were added. The wheel never
 * reads a clock: the caller picks the unit of time and says how far time has moved.
 *
 * A time is read as a number in base 64, with one level of the wheel for each digit and one slot
 * for each value of that digit. An entry is on the level of the highest digit in which its expiry
 * differs from `now`. When `now` reaches a slot, the slot's entries cascade to lower levels, and at
 * last to the due slot. Entries with the same expiry are thus always in the same list, which keeps
 * ties in order. */
#ifndef BASE_TIMER_WHEEL_H
#define BASE_TIMER_WHEEL_H

#include <stdint.h>

#include "base/list.h"

enum {
  WHEEL_BITS = 6,
  WHEEL_SLOTS = 1 << WHEEL_BITS,
  WHEEL_LEVELS = 9,
  WHEEL_DUE = WHEEL_LEVELS * WHEEL_SLOTS, /* the slot of the entries that are not after `now` */
};
#define WHEEL_EMPTY UINT64_MAX

typedef struct wheel_entry {
  list link;
  uint64_t expiry; /* less than 1 << WHEEL_BITS * WHEEL_LEVELS */
} wheel_entry;

typedef struct timer_wheel {
  uint64_t now;
  uint64_t occupied[WHEEL_LEVELS]; /* a bit for each slot that has entries */
  list slots[WHEEL_DUE + 1];       /* valid only while occupied, except for WHEEL_DUE */
} timer_wheel;

void wheel_init(timer_wheel *wheel, uint64_t now);
void wheel_add(timer_wheel *wheel, wheel_entry *entry, uint64_t expiry);

/* The entry may also be in a list of the caller's, or in none. */
static inline void wheel_remove(timer_wheel *wheel, wheel_entry *entry) {
  /* A slot's only entry has the slot as both neighbours. */
  if (entry->link.next == entry->link.prev) {
    size_t slot = ((uintptr_t)entry->link.next - (uintptr_t)wheel->slots) / sizeof(list);
    if (slot < WHEEL_DUE)
      wheel->occupied[slot / WHEEL_SLOTS] &= ~(UINT64_C(1) << slot % WHEEL_SLOTS);
  }
  list_remove(&entry->link);
}

/* Moves `now` on until something is due, but not past `limit`. */
void wheel_advance(timer_wheel *wheel, uint64_t limit);

/* Removes and returns the first entry whose expiry is not after `limit`, or NULL. */
wheel_entry *wheel_take(timer_wheel *wheel, uint64_t limit);

/* The earliest expiry, or WHEEL_EMPTY. If finding it would take long, returns an earlier time that
 * is still after `now`: advance to that time and ask again. */
uint64_t wheel_next(const timer_wheel *wheel);

#endif
