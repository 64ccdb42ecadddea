/* Debian has cmocka and libuv only for glibc. With these functions, musl can run them too. */
#undef pthread_atfork /* src/os/libc/musl.h would lead it back here. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define WITH_ARGUMENTS(last, call) \
  va_list rest;                    \
  va_start(rest, last);            \
  int result = (call);             \
  va_end(rest);                    \
  return result

int __printf_chk(int flag, const char *format, ...) {
  WITH_ARGUMENTS(format, vprintf(format, rest));
}

int __fprintf_chk(FILE *stream, int flag, const char *format, ...) {
  WITH_ARGUMENTS(format, vfprintf(stream, format, rest));
}

int __sprintf_chk(char *text, int flag, size_t room, const char *format, ...) {
  WITH_ARGUMENTS(format, vsprintf(text, format, rest));
}

int fcntl64(int fd, int command, ...) {
  WITH_ARGUMENTS(command, fcntl(fd, command, va_arg(rest, long)));
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
  return memcpy(to, from, size);
}
void *__memmove_chk(void *to, const void *from, size_t size, size_t room) {
  return memmove(to, from, size);
}
void __longjmp_chk(sigjmp_buf place, int value) { siglongjmp(place, value); }
int __open64_2(const char *path, int flags) { return open(path, flags); }
char *__realpath_chk(const char *path, char *resolved) { return realpath(path, resolved); }
__attribute__((weak)) unsigned long __getauxval(unsigned long type) { return getauxval(type); }
long __sysconf(int name) { return sysconf(name); }
const char *gnu_get_libc_version(void) { return "2.36"; }

int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
  return pthread_atfork(prepare, parent, child);
}
