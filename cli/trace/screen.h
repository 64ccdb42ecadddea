/* Writing for a terminal: colours, durations, and a program's text made harmless. */
#ifndef CLI_TRACE_SCREEN_H
#define CLI_TRACE_SCREEN_H

#include <stdbool.h>
#include <stdio.h>

typedef struct screen {
  FILE *file;
  bool has_colour;
} screen;

#define STYLE_PLAIN ""
#define STYLE_BOLD "1"
#define STYLE_DIM "2"
#define STYLE_WARNING "31"

screen screen_of(FILE *file);

/* The colour of a phase or a queue. */
const char *style_of(const char *place);

/* Writes text in a style, with control characters spelt out. It is padded to `width` columns: on
 * the right or, if that is negative, on the left. */
void screen_put(const screen *screen, const char *style, int width, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The same for any number of bytes, without padding. */
void screen_put_bytes(const screen *screen, const char *style, const char *bytes, size_t size);

static inline void screen_end_line(const screen *screen) { fputc('\n', screen->file); }

typedef struct duration_text {
  char text[24];
} duration_text;

/* "12 µs", "3.4 ms", "1.25 s". */
duration_text duration_of(double microseconds);

#endif
