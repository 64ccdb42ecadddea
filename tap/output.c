/* What `rondo trace` preloads to see a C program's output. It stands in front of the C library's
 * ways to write, tells the tracer, and passes each call on as it came: a pipe in the output's place
 * would change how the program buffers, and what isatty says. */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include <rondo/private/next.h>

typedef void (*tap_fn)(int fd, const void *bytes, size_t size);

/* The tracer finds this by name, since it may be linked into the program. Storing it
 * publishes the tracer. */
EXPORTED _Atomic(tap_fn) rondo_output_tap;

static void tell(int fd, const void *bytes, ssize_t size) {
  tap_fn tap = rondo_output_tap;
  if (tap && size > 0 && (fd == STDOUT_FILENO || fd == STDERR_FILENO)) tap(fd, bytes, (size_t)size);
}

static int fd_of(const FILE *stream) {
  return stream == stdout ? STDOUT_FILENO : stream == stderr ? STDERR_FILENO : -1;
}

static void tell_format(FILE *stream, const char *format, va_list arguments) {
  if (!rondo_output_tap || fd_of(stream) < 0) return;
  int program_errno = errno;
  va_list copy;
  va_copy(copy, arguments);
  char *text = NULL;
  int size = vasprintf(&text, format, copy);
  va_end(copy);
  tell(fd_of(stream), text, size);
  if (size >= 0) free(text);
  errno = program_errno;
}

EXPORTED ssize_t write(int fd, const void *buf, size_t n) {
  ssize_t written = NEXT(write)(fd, buf, n);
  tell(fd, buf, written);
  return written;
}

EXPORTED ssize_t writev(int fd, const struct iovec *iovec, int count) {
  ssize_t written = NEXT(writev)(fd, iovec, count);
  for (ssize_t left = written; left > 0; left -= (ssize_t)iovec++->iov_len)
    tell(fd, iovec->iov_base, left < (ssize_t)iovec->iov_len ? left : (ssize_t)iovec->iov_len);
  return written;
}

EXPORTED size_t fwrite(const void *ptr, size_t size, size_t n, FILE *s) {
  tell(fd_of(s), ptr, (ssize_t)(size * n));
  return NEXT(fwrite)(ptr, size, n, s);
}

EXPORTED int fputs(const char *s, FILE *stream) {
  tell(fd_of(stream), s, (ssize_t)strlen(s));
  return NEXT(fputs)(s, stream);
}

EXPORTED int puts(const char *s) {
  tell(STDOUT_FILENO, s, (ssize_t)strlen(s));
  tell(STDOUT_FILENO, "\n", 1);
  return NEXT(puts)(s);
}

static int put_byte(int byte, FILE *stream) {
  tell(fd_of(stream), &(char){(char)byte}, 1);
  return NEXT(fputc)(byte, stream);
}

EXPORTED int fputc(int c, FILE *stream) { return put_byte(c, stream); }
EXPORTED int putc(int c, FILE *stream) { return put_byte(c, stream); }
EXPORTED int putchar(int c) { return put_byte(c, stdout); }

/* A fortified program calls the __*_chk forms. Their flag is 0 for no checks. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORTED int __vfprintf_chk(FILE *stream, int flag, const char *format, va_list arguments);

static int print(FILE *stream, int flag, const char *format, va_list arguments) {
  tell_format(stream, format, arguments);
  /* musl has no checked form, and its programs call none. */
  if (!flag) return NEXT(vfprintf)(stream, format, arguments);
  return NEXT(__vfprintf_chk)(stream, flag, format, arguments);
}

#define PRINT_ARGUMENTS(stream, flag)                  \
  va_list arguments;                                   \
  va_start(arguments, format);                         \
  int result = print(stream, flag, format, arguments); \
  va_end(arguments);                                   \
  return result

EXPORTED int printf(const char *format, ...) { PRINT_ARGUMENTS(stdout, 0); }
EXPORTED int fprintf(FILE *stream, const char *format, ...) { PRINT_ARGUMENTS(stream, 0); }
EXPORTED int vprintf(const char *format, va_list arg) { return print(stdout, 0, format, arg); }
EXPORTED int vfprintf(FILE *s, const char *format, va_list arg) { return print(s, 0, format, arg); }

EXPORTED int __printf_chk(int flag, const char *format, ...) { PRINT_ARGUMENTS(stdout, flag); }

EXPORTED int __fprintf_chk(FILE *stream, int flag, const char *format, ...) {
  PRINT_ARGUMENTS(stream, flag);
}

EXPORTED int __vprintf_chk(int flag, const char *format, va_list arguments) {
  return print(stdout, flag, format, arguments);
}

int __vfprintf_chk(FILE *stream, int flag, const char *format, va_list arguments) {
  return print(stream, flag, format, arguments);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
