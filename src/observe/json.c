#include "observe/json.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* Of the character at `at`, or 0 if that is not well-formed UTF-8. */
static size_t character_size(const unsigned char *at, size_t left) {
  if (*at < 0x80) return 1;
  size_t size = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
  if (*at < 0xc2 || *at > 0xf4 || size > left) return 0;
  uint32_t code = *at & 0xffU >> (size + 1);
  for (size_t i = 1; i < size; i++) {
    if ((at[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (at[i] & 0x3f);
  }
  static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}

void json_write_text(FILE *out, const char *text, size_t length) {
  fputc('"', out);
  for (const unsigned char *at = (const unsigned char *)text, *end = at + length; at < end;) {
    size_t size = character_size(at, (size_t)(end - at));
    if (!size || *at < ' ')
      fprintf(out, "\\u%04x", size ? *at : 0xfffd);
    else if (*at == '"' || *at == '\\')
      fprintf(out, "\\%c", *at);
    else
      fwrite(at, 1, size, out);
    at += size ? size : 1;
  }
  fputc('"', out);
}

void json_put_text(FILE *out, const char *key, const char *text) {
  if (!text || !*text) return;
  fprintf(out, ",\"%s\":", key);
  json_write_text(out, text, strlen(text));
}

void json_put_lines(FILE *out, const char *key, const char *text) {
  fprintf(out, ",\"%s\":[", key);
  for (const char *line = text; *line;) {
    size_t length = strcspn(line, "\n");
    if (line != text) fputc(',', out);
    json_write_text(out, line, length);
    line += length + (line[length] == '\n');
  }
  fputc(']', out);
}

/* In whole numbers, since the program's locale may have a comma for the point. */
void json_put_time(FILE *out, const char *key, rondo_time time, rondo_time unit) {
  fprintf(out, ",\"%s\":%" PRIu64 ".%03u", key, time / unit, (unsigned)(time % unit * 1000 / unit));
}

date_text date_now(void) {
  struct timespec now;
  struct tm fields;
  date_text date;
  clock_gettime(CLOCK_REALTIME, &now);
  size_t length = strftime(date.text, sizeof date.text, "%FT%T", gmtime_r(&now.tv_sec, &fields));
  snprintf(date.text + length, sizeof date.text - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
  return date;
}
