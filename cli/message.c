#include "message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int complain(int status, const char *format, ...) {
  char message[8192];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "rondo: %s\n", message);
  return status;
}

int environment_failure(void) {
  return complain(EXIT_OWN_FAILURE, "cannot set the command's environment: %s", strerror(errno));
}

int finish_output(int status) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return status;
  return complain(EXIT_OWN_FAILURE, "cannot write to stdout: %s", strerror(errno));
}
