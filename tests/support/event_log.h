/* What happened, in order, to compare as one string. Any thread may add to it. */
#ifndef SUPPORT_EVENT_LOG_H
#define SUPPORT_EVENT_LOG_H

#include "test.h"

/* Adds an entry. Entries are joined by one space. */
void log_event(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A callback that adds its context, a string: rondo_next_tick(loop, log_text, "tick"). */
void log_text(void *text);

/* The entries so far. */
const char *log_contents(void);
void log_clear(void);

/* Compares the entries so far, and clears them. */
#define assert_log(expected)                       \
  do {                                             \
    assert_string_equal(log_contents(), expected); \
    log_clear();                                   \
  } while (0)

#endif
