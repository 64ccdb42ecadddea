#include "saved.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "../message.h"
#include "fields.h"

/* jansson reads every value. Only the two outermost levels are walked here, so that the events need
 * not be in memory all at once. */
typedef struct cursor {
  const char *at, *end;
  sink *sinks;
  json_t *about;
  bool has_events;
} cursor;

static void skip_spaces(cursor *cursor) {
  while (cursor->at < cursor->end && *cursor->at && strchr(" \t\r\n", *cursor->at)) cursor->at++;
}

static bool take(cursor *cursor, char sign) {
  skip_spaces(cursor);
  if (cursor->at == cursor->end || *cursor->at != sign) return false;
  cursor->at++;
  return true;
}

static json_t *take_value(cursor *cursor) {
  size_t left = (size_t)(cursor->end - cursor->at);
  json_error_t error;
  json_t *value = json_loadb(cursor->at, left < INT_MAX ? left : INT_MAX,
                             JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
  cursor->at += error.position;
  return value;
}

static bool take_events(cursor *cursor) {
  cursor->has_events = true;
  if (!take(cursor, '[')) return false;
  if (take(cursor, ']')) return true;
  do {
    json_t *event = take_value(cursor);
    bool valid = json_is_object(event);
    if (valid) sinks_event(cursor->sinks, event);
    json_decref(event);
    if (!valid) return false;
  } while (take(cursor, ','));
  return take(cursor, ']');
}

static bool take_member(cursor *cursor) {
  json_t *key = take_value(cursor), *value = NULL;
  const char *name = json_string_value(key);
  bool valid = name && take(cursor, ':');
  if (valid && strcmp(name, "traceEvents") == 0)
    valid = take_events(cursor);
  else if (valid)
    valid = (value = take_value(cursor)) != NULL;
  if (value && !cursor->about && strcmp(name, "rondo") == 0) cursor->about = json_incref(value);
  json_decref(value);
  json_decref(key);
  return valid;
}

static bool take_trace(cursor *cursor) {
  /* An editor may have put a byte order mark first. */
  if (cursor->end - cursor->at >= 3 && memcmp(cursor->at, "\uFEFF", 3) == 0) cursor->at += 3;
  if (!take(cursor, '{')) return false;
  if (take(cursor, '}')) return true;
  do {
    if (!take_member(cursor)) return false;
  } while (take(cursor, ','));
  if (!take(cursor, '}')) return false;
  skip_spaces(cursor);
  return cursor->at == cursor->end;
}

static cursor start_of(const saved_trace *saved, sink *sinks) {
  return (cursor){
      .at = saved->file.bytes, .end = saved->file.bytes + saved->file.size, .sinks = sinks};
}

static int check(saved_trace *saved, const char *path) {
  cursor cursor = start_of(saved, NULL);
  bool whole = take_trace(&cursor);
  saved->about = cursor.about;
  double format = number_field(saved->about, "format");
  size_t offset = (size_t)(cursor.at - saved->file.bytes);
  if (format > TRACE_FORMAT)
    return complain(EXIT_USAGE, "%s has format %g and this rondo reads up to %d; use a newer rondo",
                    path, format, TRACE_FORMAT);
  if (!whole && cursor.has_events)
    return complain(EXIT_USAGE, "%s is %s at byte %zu; trace the command again", path,
                    offset == saved->file.size ? "cut short" : "damaged", offset);
  if (!whole || format != TRACE_FORMAT || !cursor.has_events)
    return complain(EXIT_USAGE, "%s is not a saved trace; rondo trace -o FILE.json makes one",
                    path);
  return 0;
}

int saved_open(saved_trace *saved, const char *path) {
  *saved = (saved_trace){0};
  if (access(path, R_OK) != 0)
    return complain(EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
  if (!file_map(&saved->file, path))
    return complain(EXIT_USAGE,
                    "%s is empty or no regular file; rondo trace -o FILE.json saves a trace", path);
  int status = check(saved, path);
  if (status) saved_close(saved);
  return status;
}

void saved_close(saved_trace *saved) {
  json_decref(saved->about);
  file_unmap(&saved->file);
}

int saved_send(const saved_trace *saved, sink *sinks) {
  cursor cursor = start_of(saved, sinks);
  take_trace(&cursor);
  json_decref(cursor.about);
  return sinks_finish(sinks, saved->about);
}
