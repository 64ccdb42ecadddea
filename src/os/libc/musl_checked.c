/* Debian's archives of Jansson and zlib are compiled for glibc, with _FORTIFY_SOURCE. These checked
 * functions are all that they call and musl lacks. `room` is the size that the compiler knew. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/libc/musl.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int __vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
                    va_list arguments) {
  (void)flag;
  if (size > room) abort();
  return vsnprintf(text, size, format, arguments);
}

int __snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = __vsnprintf_chk(text, size, flag, room, format, arguments);
  va_end(arguments);
  return length;
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room) {
  if (size > room) abort();
  return strncpy(to, from, size);
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
