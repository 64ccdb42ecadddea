/* What the guards write into another program's stderr. */
#ifndef OBSERVE_NOTICE_H
#define OBSERVE_NOTICE_H

#include <rondo/types.h>
#include <stdio.h>

typedef struct notice {
  FILE *text;
  bool is_json; /* the text is then a JSON object, to which the guard adds fields */
  char *bytes;
  size_t size;
} notice;

/* Starts the text with "rondo: node (pid 7)" or, under RONDO_JSON, with the fields of every report.
 * `part`, as "worker 1", may be NULL. False if there is no memory. */
bool notice_begin(notice *notice, const char *guard, const char *part);

/* Writes the text and frees it. It leaves stdio alone, raises no SIGPIPE, and gives up with -EAGAIN
 * on a reader that takes nothing for a second. */
int notice_send(notice *notice, int fd);

typedef struct duration_text {
  char text[24];
} duration_text;

/* "0.25 ms", "103 ms", "1.60 s". */
duration_text duration_in_words(rondo_time duration);

#endif
