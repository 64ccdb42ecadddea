/* A thread that has moved keeps the affinity that its user gave it. */
#include <sched.h>

#include "base/migration.h"
#include "support/test.h"

static cpu_set_t affinity(void) {
  cpu_set_t set;
  assert_ok(sched_getaffinity(0, sizeof set, &set));
  return set;
}

static void a_move_leaves_the_affinity_as_it_was(void **state) {
  (void)state;
  cpu_set_t before = affinity();
  for (int cpu = -1; cpu <= CPU_SETSIZE; cpu++) {
    migrate_to(cpu);
    cpu_set_t after = affinity();
    assert_true(CPU_EQUAL(&before, &after));
  }
}

static void a_pinned_thread_stays_on_its_cpu(void **state) {
  (void)state;
  cpu_set_t before = affinity(), pinned;
  int home = sched_getcpu();
  CPU_ZERO(&pinned);
  CPU_SET(home, &pinned);
  assert_ok(sched_setaffinity(0, sizeof pinned, &pinned));
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    migrate_to(cpu);
    assert_int_equal(sched_getcpu(), home);
  }
  assert_ok(sched_setaffinity(0, sizeof before, &before));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_move_leaves_the_affinity_as_it_was),
      cmocka_unit_test(a_pinned_thread_stays_on_its_cpu),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
