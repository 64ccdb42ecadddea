#include "message.h"

#include <stdarg.h>
#include <stdio.h>

int complain(int status, const char *format, ...) {
  char message[8192];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "rondo: %s\n", message);
  return status;
}
