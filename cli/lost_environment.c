/* Each change is "LENGTH:TEXT,". The text is NAME=VALUE to set a variable, or NAME to remove it. */
#include "lost_environment.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "message.h"

#define VARIABLE "RONDO_LOST_ENVIRONMENT"

static void print_change(const char *text, size_t length) {
  printf("%zu:%.*s,", length, (int)length, text);
}

/* Crosses off each variable that was there before, so those that are left are the shell's. */
int lost_environment_print(void) {
  char *entry = NULL;
  size_t size = 0;
  while (getdelim(&entry, &size, '\0', stdin) > 0) {
    char *equals = strchr(entry, '=');
    if (!equals || equals == entry) continue;
    *equals = '\0';
    const char *value = getenv(entry);
    bool differs = !value || strcmp(value, equals + 1) != 0;
    unsetenv(entry);
    *equals = '=';
    if (differs) print_change(entry, strlen(entry));
  }
  free(entry);
  for (char **left = environ; *left && !ferror(stdin); left++)
    print_change(*left, strcspn(*left, "="));
  return finish_output(0);
}

int lost_environment_restore(void) {
  char *changes = getenv(VARIABLE);
  if (!changes) return 0;
  unsetenv(VARIABLE);
  for (char *text = NULL; *changes;) {
    size_t length = strtoul(changes, &text, 10);
    if (*text++ != ':' || strlen(text) <= length) break;
    changes = text + length + 1;
    text[length] = '\0'; /* The string lasts as long as the process, so putenv may keep it. */
    if (strchr(text, '=') ? putenv(text) : unsetenv(text)) return environment_failure();
  }
  return 0;
}
