#include "options.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "duration.h"
#include "message.h"

void usage_error(const subcommand *self, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  exit(complain(EXIT_USAGE, "%s\nusage: rondo %s %s", message, self->name, self->usage));
}

int next_option(const subcommand *self, int argc, char **argv, const char *letters,
                const struct option *options) {
  char all_letters[64];
  snprintf(all_letters, sizeof all_letters, "+:h%s", letters);
  const char *word = argv[optind];
  int option = getopt_long(argc, argv, all_letters, options, NULL);
  if (option == '?') usage_error(self, "%s has no option %s", self->name, word);
  if (option == ':') usage_error(self, "%s needs a value", word);
  if (option == 'h') {
    printf("usage: rondo %s %s\n\n%s.\n\n%s", self->name, self->usage, self->summary,
           self->details);
    exit(finish_output(0));
  }
  return option;
}

rondo_time duration_option(const subcommand *self, const char *flag, const char *text) {
  rondo_time duration = 0;
  const char *problem = duration_parse(text, &duration);
  if (problem) usage_error(self, "%s: '%.100s' %s", flag, text, problem);
  return duration;
}

/* "1.000" could be one or a thousand. */
uint64_t positive_option(const subcommand *self, const char *flag, const char *text, double most) {
  char plain[32], *end = plain, *rest = NULL;
  const char *at = text;
  for (; *at && end < plain + sizeof plain - 1; at++) {
    bool groups = at > text && strchr("_, ", *at) && strspn(at + 1, "0123456789") == 3;
    if (!groups) *end++ = *at;
  }
  *end = '\0';
  double count = strtod(plain, &rest);
  bool is_number =
      !*at && !rest[strspn(rest, " \t\r\n")] && (!strchr(plain, '.') || strpbrk(plain, "eE"));
  if (!is_number || !(count >= 1 && count <= most) || count != (double)(uint64_t)count)
    usage_error(self, "%s needs a whole number from 1 to %.10g, not '%.100s'", flag, most, text);
  return (uint64_t)count;
}
