#include "event_log.h"

#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char entries[1 << 16];
static size_t length;

void log_event(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pthread_mutex_lock(&lock);
  if (length > 0 && length < sizeof entries) entries[length++] = ' ';
  if (length < sizeof entries)
    length += (size_t)vsnprintf(entries + length, sizeof entries - length, format, arguments);
  int full = length >= sizeof entries;
  pthread_mutex_unlock(&lock);
  va_end(arguments);
  if (full) fail_msg("the event log is full");
}

void log_text(void *text) { log_event("%s", (const char *)text); }

const char *log_contents(void) { return entries; }

void log_clear(void) {
  pthread_mutex_lock(&lock);
  length = 0;
  entries[0] = '\0';
  pthread_mutex_unlock(&lock);
}
