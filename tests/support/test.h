/* cmocka, with the headers that it needs before it. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define _UINTPTR_T /* cmocka would make its own, and on arm64 with musl a wrong one. */
#include <cmocka.h>

/* For results that are 0 or more on success. A failure shows the negative errno. */
#define assert_ok(call)                                            \
  do {                                                             \
    long long ok_result = (call);                                  \
    if (ok_result < 0) fail_msg("%s gave %lld", #call, ok_result); \
  } while (0)

/* Skips a test that qemu cannot run. */
#ifdef RONDO_EMULATED
#define skip_if_emulated(lack) (print_message("qemu has no %s\n", lack), skip())
#else
#define skip_if_emulated(lack) (void)(lack)
#endif

#endif
