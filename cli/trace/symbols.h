/* Names and lines for a C program's code, from addr2line. */
#ifndef CLI_TRACE_SYMBOLS_H
#define CLI_TRACE_SYMBOLS_H

#include "recording.h"

/* Adds the frames of a recording's CODE records to `symbols`, an object that is kept from one
 * recording to the next. */
void symbols_look_up(json_t *symbols, const recording *from, json_t *about);

typedef struct code_meaning {
  const char *function; /* of its first frame */
  bool is_rondo;        /* that function is the library's own */
  const char *place;    /* FILE:LINE of the program's innermost frame, or NULL */
} code_meaning;

/* The strings belong to `symbols`. */
code_meaning symbols_explain(const json_t *symbols, const recording *from,
                             const rondo_record *code);

/* The place of one stack, given as the bytes of a CODE record, for the caller to free; or NULL. */
char *symbols_place_of(const char *frames);

#endif
