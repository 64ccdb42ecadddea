/* Writing JSON. The library is loaded into every process, so it links no other for this. */
#ifndef OBSERVE_JSON_H
#define OBSERVE_JSON_H

#include <rondo/types.h>
#include <stdio.h>

/* Bytes that are not UTF-8 become U+FFFD. */
void json_write_text(FILE *out, const char *text, size_t length);

/* Each of these adds a member, with its comma, to an object that has one already. A text that is
 * NULL or empty is left out. */
void json_put_text(FILE *out, const char *key, const char *text);
void json_put_lines(FILE *out, const char *key, const char *text); /* as an array */
void json_put_time(FILE *out, const char *key, rondo_time time, rondo_time unit);

typedef struct date_text {
  char text[32];
} date_text;

/* "2026-01-31T23:59:59.999Z" */
date_text date_now(void);

#endif
