/* A hierarchical timing wheel. Adding, moving and removing take constant time, and entries come out
 * in the order of their expiries, and then in the order in which they were added.
 *
 * Time is counted in expiries, read as digits of six bits. An entry lies on the level of the
 * highest digit in which it differs from `now`, in the slot of that digit. When `now` enters a
 * slot, its entries move down. So entries with the same expiry share one list, and ties keep their
 * order. */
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
  uint64_t occupied[WHEEL_LEVELS];
  list slots[WHEEL_DUE + 1]; /* but for the last, initialised only while it is occupied */
} timer_wheel;

void wheel_init(timer_wheel *wheel, uint64_t now);
void wheel_add(timer_wheel *wheel, wheel_entry *entry, uint64_t expiry);

/* Also takes an entry out of any list of the caller's. */
static inline void wheel_remove(timer_wheel *wheel, wheel_entry *entry) {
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

/* The expiry at which something is next due, or WHEEL_EMPTY. Where finding it would take long, this
 * is an earlier expiry, after `now`: advance to it and ask again. */
uint64_t wheel_next(const timer_wheel *wheel);

#endif
