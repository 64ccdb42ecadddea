#include "base/timer_wheel.h"

#include "support/seeded.h"
#include "support/test.h"

enum { ITEMS = 200, STEPS = 20000, SEEDS = 12 };

typedef struct item {
  wheel_entry entry;
  uint64_t due, order; /* what a sorted list would know */
  bool in;
} item;

static item items[ITEMS];

static item *earliest(void) {
  item *best = NULL;
  for (item *one = items; one < items + ITEMS; one++)
    if (one->in &&
        (!best || one->due < best->due || (one->due == best->due && one->order < best->order)))
      best = one;
  return best;
}

/* Of any magnitude, and often small, so that there are ties. */
static uint64_t distance(uint64_t *seed, unsigned max_bits) {
  return seeded_below(seed, UINT64_C(1)
                                << seeded_below(seed, seeded_below(seed, 2) ? 4 : max_bits));
}

static void check_next(const timer_wheel *wheel) {
  const item *best = earliest();
  uint64_t next = wheel_next(wheel);
  if (!best)
    assert_true(next == WHEEL_EMPTY);
  else if (best->due <= wheel->now)
    assert_true(next == wheel->now);
  else
    assert_in_range(next, wheel->now + 1, best->due);
}

static void take_some(timer_wheel *wheel, uint64_t limit, uint64_t count) {
  while (count--) {
    item *expected = earliest();
    if (expected && expected->due > limit) expected = NULL;
    assert_ptr_equal(wheel_take(wheel, limit), expected);
    if (!expected) return;
    expected->in = false;
  }
}

static void behaves_as_a_stable_sorted_list(void **state) {
  (void)state;
  static timer_wheel wheel;
  for (uint64_t run = 0; run < SEEDS; run++) {
    uint64_t seed = run, now = distance(&seed, 48);
    wheel_init(&wheel, now);
    for (item *one = items; one < items + ITEMS; one++) one->in = false;
    for (uint64_t step = 0; step < STEPS; step++) {
      item *one = &items[seeded_below(&seed, ITEMS)];
      const item *twin = &items[seeded_below(&seed, ITEMS)];
      bool tie = twin->in && twin->due > now && seeded_below(&seed, 3) == 0;
      uint64_t due = tie ? twin->due : now + distance(&seed, 50);
      uint64_t action = seeded_below(&seed, 4);
      if (one->in) wheel_remove(&wheel, &one->entry);
      if (action) wheel_add(&wheel, &one->entry, due);
      one->in = action != 0;
      one->due = due;
      one->order = step;
      if (seeded_below(&seed, 8) == 0)
        take_some(&wheel, now += distance(&seed, (unsigned)run * 3 + 5), seeded_below(&seed, 30));
      check_next(&wheel);
    }
    take_some(&wheel, UINT64_C(1) << 53, ITEMS + 1);
    assert_true(wheel_next(&wheel) == WHEEL_EMPTY);
  }
}

static void knows_a_lone_deadline_exactly(void **state) {
  (void)state;
  static timer_wheel wheel;
  wheel_init(&wheel, 5);
  wheel_entry entry;
  wheel_add(&wheel, &entry, 123456789);
  assert_int_equal(wheel_next(&wheel), 123456789);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(behaves_as_a_stable_sorted_list),
                                     cmocka_unit_test(knows_a_lone_deadline_exactly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
