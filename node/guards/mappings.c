/* A map stays in its compact form, with a copy of the decoder's state after every few hundred
 * segments, so a bundle's map costs a service little more than the size of its "mappings". */
#include "mappings.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEGMENTS_FOR_A_MARK = 256 };

/* The last segment that was read. Unsigned, so that a damaged map only wraps around. */
typedef struct decoder {
  const char *at;
  uint32_t line, column, source, source_line, source_column;
  bool has_source;
} decoder;

/* One section. A map without sections is one that begins at 0. */
struct mappings {
  mappings *earlier;
  int line, column;
  char *encoded;
  char **sources;
  size_t source_count;
  decoder *marks;
  size_t mark_count;
};

int base64_digit(char character) {
  if (character >= 'A' && character <= 'Z') return character - 'A';
  if (character >= 'a' && character <= 'z') return character - 'a' + 26;
  if (character >= '0' && character <= '9') return character - '0' + 52;
  return character == '+' ? 62 : character == '/' ? 63 : -1;
}

static uint32_t read_delta(decoder *it) {
  uint32_t value = 0;
  int digit = 32;
  for (unsigned shift = 0; digit & 32 && (digit = base64_digit(*it->at)) >= 0; shift += 5) {
    if (shift < 32) value |= (uint32_t)(digit & 31) << shift;
    it->at++;
  }
  return value & 1 ? -(value >> 1) : value >> 1;
}

static bool next_segment(decoder *it) {
  for (; *it->at == ';' || *it->at == ','; it->at++)
    if (*it->at == ';') it->line++, it->column = 0;
  if (base64_digit(*it->at) < 0) return false;
  it->column += read_delta(it);
  it->has_source = base64_digit(*it->at) >= 0;
  it->source += read_delta(it);
  it->source_line += read_delta(it);
  it->source_column += read_delta(it);
  read_delta(it); /* a name */
  return true;
}

static void make_marks(mappings *map) {
  map->marks = malloc((strlen(map->encoded) / SEGMENTS_FOR_A_MARK + 1) * sizeof *map->marks);
  decoder it = {.at = map->encoded};
  for (size_t count = 0; map->marks && next_segment(&it); count++)
    if (count % SEGMENTS_FOR_A_MARK == 0) map->marks[map->mark_count++] = it;
}

static bool is_after(int64_t line, int64_t column, int other_line, int other_column) {
  return line > other_line || (line == other_line && column > other_column);
}

mapping mappings_find(const mappings *map, int line, int column) {
  while (map && is_after(map->line, map->column, line, column)) map = map->earlier;
  if (!map) return (mapping){0};
  if (line == map->line) column -= map->column;
  line -= map->line;
  size_t marks = 0;
  while (marks < map->mark_count &&
         !is_after(map->marks[marks].line, map->marks[marks].column, line, column))
    marks++;
  if (!marks) return (mapping){0};
  decoder found = map->marks[marks - 1];
  for (decoder it = found; next_segment(&it) && !is_after(it.line, it.column, line, column);)
    found = it;
  bool is_valid = found.has_source && found.source < map->source_count &&
                  found.source_line < INT_MAX && found.source_column < INT_MAX;
  if (!is_valid) return (mapping){0};
  return (mapping){map->sources[found.source], (int)found.source_line, (int)found.source_column};
}

/* JSON, of which only a few members are wanted. Each function moves `*at` past what it reads. */

static bool take(char **at, char sign) {
  *at += strspn(*at, " \t\r\n");
  if (**at != sign) return false;
  ++*at;
  return true;
}

static uint32_t read_hex(char **at) {
  char digits[5] = "";
  memcpy(digits, *at, strnlen(*at, 4));
  *at += strlen(digits);
  return (uint32_t)strtoul(digits, NULL, 16) & 0xffff;
}

/* Writes the character of a \u escape, or of a pair of them, as UTF-8. */
static char *unescape_code(char **at, char *to) {
  uint32_t code = read_hex(at);
  if (code >> 10 == 0xd800 >> 10 && strncmp(*at, "\\u", 2) == 0) {
    *at += 2;
    code = 0x10000 + ((code & 0x3ff) << 10 | (read_hex(at) & 0x3ff));
  }
  int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *to++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
  while (more--) *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
  return to;
}

/* Decoded in place, well enough for a file's name. NULL if the value is no string. */
static char *read_string(char **at) {
  if (!take(at, '"')) return NULL;
  char *text = *at, *to = text;
  while (**at && **at != '"') {
    bool is_escape = **at == '\\' && (*at)[1];
    *at += is_escape;
    char next = *(*at)++;
    if (is_escape && next == 'u')
      to = unescape_code(at, to);
    else
      *to++ = next;
  }
  if (**at) ++*at;
  *to = '\0';
  return text;
}

static void skip_value(char **at) {
  for (size_t depth = 0; **at && (depth || !strchr(",]}", **at));) {
    if (read_string(at) || !**at || (!depth && strchr(",]}", **at))) continue;
    if (**at == '[' || **at == '{') depth++;
    if (**at == ']' || **at == '}') depth--;
    ++*at;
  }
}

/* Moves to the value of an object's next member, past what is left of the last, and gives its key.
 * NULL at the object's end. */
static const char *next_member(char **at, bool is_first) {
  if (!is_first) skip_value(at);
  const char *key = take(at, is_first ? '{' : ',') ? read_string(at) : NULL;
  if (key && take(at, ':')) return key;
  take(at, '}');
  return NULL;
}

static bool next_element(char **at, bool is_first) {
  if (!is_first) skip_value(at);
  if (take(at, is_first ? '[' : ',')) return true;
  take(at, ']');
  return false;
}

#define EACH_MEMBER(key, at) \
  for (const char *(key) = next_member(at, true); (key); (key) = next_member(at, false))
#define EACH_ELEMENT(at) \
  for (bool more = next_element(at, true); more; more = next_element(at, false))

/* They point into the JSON until keep_sources. */
static void read_sources(char **at, mappings *map) {
  EACH_ELEMENT(at) {
    char **grown = reallocarray(map->sources, map->source_count + 1, sizeof *grown);
    if (!grown) continue;
    map->sources = grown;
    map->sources[map->source_count++] = read_string(at);
  }
}

static void keep_sources(mappings *map, const char *root) {
  for (char **each = map->sources; each < map->sources + map->source_count; each++) {
    if (!*each) continue;
    bool has_root = root && *root && **each != '/' && !strstr(*each, "://");
    if (asprintf(each, "%s%s%s", has_root ? root : "", has_root ? "/" : "", *each) < 0)
      *each = NULL;
  }
}

static void read_offset(char **at, mappings *map) {
  EACH_MEMBER(key, at) {
    long number = strtol(*at, at, 10);
    *(strcmp(key, "line") == 0 ? &map->line : &map->column) = (int)(number & INT_MAX);
  }
}

/* Gives where its sections begin, if it has any. */
static char *read_map(char **at, mappings *map) {
  const char *root = NULL, *encoded = NULL;
  EACH_MEMBER(key, at) {
    if (strcmp(key, "sections") == 0) return *at;
    if (strcmp(key, "sourceRoot") == 0) root = read_string(at);
    if (strcmp(key, "sources") == 0) read_sources(at, map);
    if (strcmp(key, "mappings") == 0) encoded = read_string(at);
  }
  keep_sources(map, root);
  if (encoded && !map->encoded && (map->encoded = strdup(encoded))) make_marks(map);
  return NULL;
}

mappings *mappings_parse(char *json) {
  if (strncmp(json, "\uFEFF", 3) == 0) json += 3;
  mappings *last = calloc(1, sizeof *last);
  if (!last || !read_map(&json, last)) return last;
  EACH_ELEMENT(&json) {
    mappings *section = calloc(1, sizeof *section);
    if (!section) break;
    section->earlier = last;
    last = section;
    EACH_MEMBER(key, &json) {
      if (strcmp(key, "offset") == 0) read_offset(&json, section);
      if (strcmp(key, "map") == 0 && read_map(&json, section)) return last; /* They do not nest. */
    }
  }
  return last;
}
