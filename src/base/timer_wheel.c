#include "base/timer_wheel.h"

#include <string.h>

/* How many entries of a slot wheel_next will read to find the earliest. */
enum { SCAN_LIMIT = 16 };

typedef struct place {
  unsigned level, digit;
  uint64_t start; /* the slot's first expiry */
} place;

static wheel_entry *entry_of(list *link) { return CONTAINER_OF(link, wheel_entry, link); }

void wheel_init(timer_wheel *wheel, uint64_t now) {
  memset(wheel, 0, offsetof(timer_wheel, slots));
  wheel->now = now;
  list_init(&wheel->slots[WHEEL_DUE]);
}

/* Points the entries before the newest at the newest, while both are still in the cache. */
static void look_ahead(list *slot) {
  list *newest[WHEEL_LOOKAHEAD], *node = slot->prev;
  for (int i = 0; i < 2 * WHEEL_LOOKAHEAD && node != slot; i++, node = node->prev) {
    if (i < WHEEL_LOOKAHEAD)
      newest[i] = node;
    else
      entry_of(node)->ahead = (int32_t)(((intptr_t)newest[i - WHEEL_LOOKAHEAD] - (intptr_t)node) /
                                        (intptr_t)sizeof(void *));
  }
}

/* The second line holds the rest of whatever the entry is part of. */
static inline __attribute__((always_inline)) void prefetch_ahead(const wheel_entry *entry) {
  uintptr_t ahead =
      (uintptr_t)entry + (uintptr_t)((intptr_t)entry->ahead * (intptr_t)sizeof(void *));
  __builtin_prefetch((void *)ahead, 1);
  __builtin_prefetch((void *)(ahead + 63), 1);
}

/* Appends the entry to the slot of its expiry, and gives that. */
static inline size_t put(timer_wheel *wheel, wheel_entry *entry) {
  size_t slot = WHEEL_DUE;
  if (entry->expiry > wheel->now) {
    unsigned level = (63 - (unsigned)__builtin_clzll(entry->expiry ^ wheel->now)) / WHEEL_BITS;
    unsigned digit = entry->expiry >> level * WHEEL_BITS & (WHEEL_SLOTS - 1);
    slot = level * WHEEL_SLOTS + digit;
    if (!(wheel->occupied[level] >> digit & 1)) {
      wheel->occupied[level] |= UINT64_C(1) << digit;
      list_init(&wheel->slots[slot]);
    }
  }
  list_append(&wheel->slots[slot], &entry->link);
  /* The lowest level is taken soon after it is filled, and so from the cache. */
  if (slot >= WHEEL_SLOTS && ++wheel->appended[slot] % WHEEL_LOOKAHEAD == 0)
    look_ahead(&wheel->slots[slot]);
  return slot;
}

void wheel_add(timer_wheel *wheel, wheel_entry *entry, uint64_t expiry) {
  entry->expiry = expiry;
  entry->order = wheel->additions++;
  entry->ahead = 0;
  put(wheel, entry);
}

static bool added_before(list *one, list *other) {
  return (int32_t)(entry_of(one)->order - entry_of(other)->order) < 0;
}

/* Merges the sorted `other` into the sorted `into`. */
static void merge(list *into, list *other) {
  list *place = into->next;
  for (list *node; (node = list_shift(other));) {
    while (place != into && !added_before(node, place)) place = place->next;
    list_append(place, node);
  }
}

/* A merge sort from the bottom up: run n is empty, or holds 2^n entries. */
static void sort(list *slot) {
  list runs[32];
  size_t run_count = 0;
  for (list *node; (node = list_shift(slot));) {
    list carry;
    list_init(&carry);
    list_append(&carry, node);
    size_t run = 0;
    for (; run < run_count && !list_empty(&runs[run]); run++) merge(&carry, &runs[run]);
    list_move(&runs[run], &carry);
    run_count += run == run_count;
  }
  for (size_t run = 0; run < run_count; run++) merge(slot, &runs[run]);
}

/* The lowest level and the due slot are empty before this. */
static void move_down(timer_wheel *wheel, list *from) {
  uint64_t disordered = 0; /* by lowest digit, which for the due slot is 0 */
  for (list *node = from->next, *next; node != from; node = next) {
    next = node->next;
    prefetch_ahead(entry_of(node));
    size_t slot = put(wheel, entry_of(node));
    bool last_stop = slot < WHEEL_SLOTS || slot == WHEEL_DUE;
    if (last_stop && node->prev != &wheel->slots[slot] && added_before(node, node->prev))
      disordered |= UINT64_C(1) << slot % WHEEL_SLOTS;
  }
  for (; disordered; disordered &= disordered - 1) {
    unsigned digit = (unsigned)__builtin_ctzll(disordered);
    sort(&wheel->slots[digit ? digit : WHEEL_DUE]);
  }
}

/* No slot starts before one on a lower level. */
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
  if (place.level == 0)
    list_splice(&wheel->slots[WHEEL_DUE], slot);
  else
    move_down(wheel, slot);
}

void wheel_advance(timer_wheel *wheel, uint64_t limit) {
  while (list_empty(&wheel->slots[WHEEL_DUE]) && wheel->now < limit) {
    place first;
    if (first_slot(wheel, &first) && first.start <= limit)
      enter_slot(wheel, first);
    else
      wheel->now = limit;
  }
}

wheel_entry *wheel_take(timer_wheel *wheel, uint64_t limit) {
  if (list_empty(&wheel->slots[WHEEL_DUE])) wheel_advance(wheel, limit);
  list *first = list_shift(&wheel->slots[WHEEL_DUE]);
  if (!first) return NULL;
  prefetch_ahead(entry_of(first));
  return entry_of(first);
}

uint64_t wheel_next(const timer_wheel *wheel) {
  if (!list_empty(&wheel->slots[WHEEL_DUE])) return wheel->now;
  place first;
  if (!first_slot(wheel, &first)) return WHEEL_EMPTY;
  if (first.level == 0) return first.start;
  /* Postponed entries may be due after those of the next slot. */
  uint64_t earliest = first.start + (UINT64_C(1) << first.level * WHEEL_BITS);
  unsigned scanned = 0;
  LIST_EACH (node, &wheel->slots[first.level * WHEEL_SLOTS + first.digit]) {
    if (++scanned > SCAN_LIMIT) return first.start;
    if (entry_of(node)->expiry < earliest) earliest = entry_of(node)->expiry;
  }
  return earliest;
}
