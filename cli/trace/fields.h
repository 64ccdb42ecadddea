/* Making and reading the values of events. */
#ifndef CLI_TRACE_FIELDS_H
#define CLI_TRACE_FIELDS_H

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

/* A string of any bytes: those that are not UTF-8 become U+FFFD. */
json_t *text_from_bytes(const char *bytes, size_t size);
static inline json_t *text_from(const char *text) { return text_from_bytes(text, strlen(text)); }

/* Adds a sentence to the trace's list of what is missing. */
void leave_out(json_t *about, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "" and 0 for what is absent, or of another type. */
static inline const char *text_field(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static inline double number_field(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static inline bool field_is(const json_t *object, const char *key, const char *text) {
  return strcmp(text_field(object, key), text) == 0;
}

/* The place to show for an event: the project's own line goes before a package's. */
static inline const char *place_field(const json_t *args) {
  return text_field(args, json_object_get(args, "projectAt") ? "projectAt" : "at");
}

#endif
