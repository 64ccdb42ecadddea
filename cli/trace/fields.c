#include "fields.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "growth.h"

/* The length of the character at `bytes`, or 0. */
static size_t character_size(const char *bytes, size_t left) {
  unsigned char lead = (unsigned char)*bytes;
  if (lead < 0x80) return 1;
  size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  json_t *character = size <= left ? json_stringn(bytes, size) : NULL;
  json_decref(character);
  return character ? size : 0;
}

json_t *text_from_bytes(const char *bytes, size_t size) {
  json_t *text = json_stringn(bytes, size);
  if (text) return text;
  size_t capacity = 0, length = 0;
  char *mended = grown(NULL, &capacity, 3 * size, 1);
  for (size_t at = 0; at < size;) {
    size_t good = character_size(bytes + at, size - at);
    memcpy(mended + length, good ? bytes + at : "\uFFFD", good ? good : 3);
    length += good ? good : 3;
    at += good ? good : 1;
  }
  text = json_stringn(mended, length);
  free(mended);
  return text;
}

void leave_out(json_t *about, const char *format, ...) {
  char sentence[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(sentence, sizeof sentence, format, arguments);
  va_end(arguments);
  json_t *list = json_object_get(about, "leftOut"), *text = text_from(sentence);
  if (json_equal(text, json_array_get(list, json_array_size(list) - 1)))
    json_decref(text);
  else
    json_array_append_new(list, text);
}
