/* Runs the machine code that attaching writes. */
#include <signal.h>
#include <unistd.h>

#include "attach/machine.h"
#include "support/child.h"
#include "support/test.h"

enum { FAR = 100 << 20, SIZE = FAR + (1 << 16) };

typedef long (*function)(long, long, long, long, long, long, long, long);

static long weigh(long a, long b, long c, long d, long e, long f, long g, long h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

/* Where the processor has BTI, the code is guarded by it. */
static int guard(void) {
#ifdef __aarch64__
  if (getauxval(AT_HWCAP2) & HWCAP2_BTI) return PROT_BTI;
#endif
  return 0;
}

static int map_code(void **state) {
  *state = mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC | guard(),
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return *state == MAP_FAILED;
}

static int unmap_code(void **state) { return munmap(*state, SIZE); }

static void place_jump(unsigned char *code) {
  write_jump(code, (uintptr_t)weigh);
  __builtin___clear_cache((char *)code, (char *)code + JUMP_SIZE);
}

static void assert_weighs(void *code) {
  assert_int_equal(((function)code)(1, 2, 3, 4, 5, 6, 7, 8), 204);
}

static void a_jump_keeps_the_arguments_and_the_return_address(void **state) {
  unsigned char *across_pages = (unsigned char *)*state + getpagesize() - 8;
  place_jump(across_pages);
  assert_weighs(across_pages);
}

#ifdef __aarch64__
static void place_branch(unsigned char *code, size_t size, const unsigned char *to) {
  write_branch(code, size, to - code);
  __builtin___clear_cache((char *)code, (char *)code + size);
}

static void a_branch_reaches_a_far_jump_in_either_direction(void **state) {
  unsigned char *low = *state, *high = low + FAR;
  place_jump(low);
  place_jump(high);
  place_branch(low + JUMP_SIZE, 8, high);
  place_branch(high + JUMP_SIZE, 8, low);
  assert_weighs(low + JUMP_SIZE);
  assert_weighs(high + JUMP_SIZE);
}

static void call_unguarded(void *code) {
  signal(SIGILL, SIG_DFL);
  assert_weighs(code);
}

/* Under BTI no function of one instruction may be called through a pointer, which shows that the
 * tests above ran with it. */
static void a_branch_fits_one_instruction(void **state) {
  unsigned char *code = *state;
  place_jump(code + 4);
  place_branch(code, 4, code + 4);
  if (guard()) assert_int_not_equal(run_in_child(call_unguarded, code).status, 0);
  assert_ok(mprotect(code, SIZE, PROT_READ | PROT_EXEC));
  assert_weighs(code);
}
#endif

#define code_test(name) cmocka_unit_test_setup_teardown(name, map_code, unmap_code)

int main(void) {
  const struct CMUnitTest tests[] = {
      code_test(a_jump_keeps_the_arguments_and_the_return_address),
#ifdef __aarch64__
      code_test(a_branch_reaches_a_far_jump_in_either_direction),
      code_test(a_branch_fits_one_instruction),
#endif
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
