/* Notices a seccomp filter that the program adds while it runs. Such a filter may kill for a call
 * that libuv never makes, so rondo must stop making those first. The C library has two ways to add
 * one, and the layer stands in for both. */
#include "seccomp.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <rondo/private/layer.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "attach/machine.h"

enum { MAX_ERRNO = 4095 };

atomic_bool has_own_filter;

/* Without a program, the call only asks what the kernel supports. */
static bool adds_filter(long number, const long *args) {
  return (number == SYS_prctl && (int)args[0] == PR_SET_SECCOMP && args[2]) ||
         (number == SYS_seccomp && (int)args[0] == SECCOMP_SET_MODE_FILTER && args[2]);
}

/* An allocator may call syscall(2) before the C library's own could be looked up. */
static long call(long number, const long *args) {
  if (adds_filter(number, args)) {
    has_own_filter = true;
    rondo_seccomp_filter_added();
  }
  long result = enter_kernel(number, args);
  if (result >= 0 || result < -MAX_ERRNO) return result;
  errno = (int)-result;
  return -1;
}

/* Both take every argument that the kernel could want, as the C library's do. */
__attribute__((visibility("default"), no_sanitize("address", "thread"))) long syscall(long number,
                                                                                      ...) {
  long args[6];
  va_list rest;
  va_start(rest, number);
  for (int i = 0; i < 6; i++) args[i] = va_arg(rest, long);
  va_end(rest);
  return call(number, args);
}

__attribute__((visibility("default"))) int prctl(int option, ...) {
  long args[6] = {option};
  va_list rest;
  va_start(rest, option);
  for (int i = 1; i < 5; i++) args[i] = va_arg(rest, long);
  va_end(rest);
  return (int)call(SYS_prctl, args);
}
