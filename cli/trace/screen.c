#include "screen.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

screen screen_of(FILE *file) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  bool refused = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
  return (screen){file, isatty(fileno(file)) && !refused};
}

const char *style_of(const char *place) {
  static const char *const styles[][2] = {
      {"timers", "33"}, {"poll", "34"}, {"check", "32"},
      {"close", "31"},  {"tick", "35"}, {"microtask", "36"},
  };
  for (size_t i = 0; i < sizeof styles / sizeof styles[0]; i++)
    if (strcmp(place, styles[i][0]) == 0) return styles[i][1];
  return STYLE_PLAIN;
}

/* The C1 controls take two bytes in UTF-8. */
static size_t control_size(const unsigned char *bytes, size_t left) {
  if (bytes[0] == 0xc2 && left > 1 && bytes[1] < 0xa0) return 2;
  return (bytes[0] < ' ' && bytes[0] != '\t') || bytes[0] == 0x7f;
}

void screen_put_bytes(const screen *screen, const char *style, const char *bytes, size_t size) {
  bool styled = screen->has_colour && *style && size;
  if (styled) fprintf(screen->file, "\033[%sm", style);
  for (size_t at = 0; at < size; at++) {
    size_t control = control_size((const unsigned char *)bytes + at, size - at);
    if (control) {
      at += control - 1;
      fprintf(screen->file, "\\x%02x", (unsigned char)bytes[at]);
    } else {
      fputc_unlocked(bytes[at], screen->file);
    }
  }
  if (styled) fputs("\033[0m", screen->file);
}

void screen_put(const screen *screen, const char *style, int width, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  int padding = abs(width);
  for (const char *byte = text; *byte; byte++) padding -= (*byte & 0xc0) != 0x80;
  if (width < 0 && padding > 0) fprintf(screen->file, "%*s", padding, "");
  screen_put_bytes(screen, style, text, strlen(text));
  if (width > 0 && padding > 0) fprintf(screen->file, "%*s", padding, "");
}

duration_text duration_of(double microseconds) {
  duration_text result;
  if (microseconds < 999.5)
    snprintf(result.text, sizeof result.text, "%.0f µs", microseconds);
  else if (microseconds < 999950)
    snprintf(result.text, sizeof result.text, "%.1f ms", microseconds / 1e3);
  else
    snprintf(result.text, sizeof result.text, "%.2f s", microseconds / 1e6);
  return result;
}
