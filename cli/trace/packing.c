#include "packing.h"

#include <stdint.h>
#include <stdlib.h>
#include <zlib.h>

#include "fields.h"
#include "growth.h"

enum { AS_IT_IS, NEW_SHAPE, FIRST_SHAPE };

/* Times are kept to a tenth of a microsecond, which is as much as the page shows. */
enum { TIME_SCALE = 10 };

/* The events that come by the million. */
static const char *const categories[] = {"callback", "schedule", "ready", "cancel",
                                         "restart",  "wait",     "output"};

/* The numbers that vary among like events. The first two are the event's own, the rest its args. */
static const struct {
  const char *name;
  int scale;
} numbers[] = {
    {"ts", TIME_SCALE},
    {"dur", TIME_SCALE},
    {"id", 1},
    {"turn", 1},
    {"schedule", 1},
    {"parent", 1},
    {"waited", TIME_SCALE},
    {"request", 1},
    {"awaited", TIME_SCALE},
    {"settledBy", 1},
    {"callback", 1},
    {"delay", TIME_SCALE},
    {"timeout", TIME_SCALE},
};

enum {
  TS,
  DUR,
  FIRST_OF_ARGS,
  TURN = FIRST_OF_ARGS + 1,
  CATEGORY_COUNT = sizeof categories / sizeof categories[0],
  NUMBER_COUNT = sizeof numbers / sizeof numbers[0],
  BASE64_GROUP = 3,
  CHUNK_SIZE = BASE64_GROUP << 14,
};

typedef struct buffer {
  char *bytes;
  size_t size, capacity;
} buffer;

struct packer {
  void (*write)(void *context, const char *bytes, size_t size);
  void *context;
  json_t *shapes; /* their numbers, by key */
  int64_t slots[CATEGORY_COUNT * NUMBER_COUNT];
  double turn; /* of the last phase */
  buffer key, entries;
  z_stream zlib;
  unsigned char deflated[CHUNK_SIZE];
};

/* An event taken apart. What is not here is in the packer's key. */
typedef struct parts {
  size_t category;
  unsigned present; /* a bit for each number */
  double values[NUMBER_COUNT];
  const json_t *text;
} parts;

static void append(buffer *to, const void *bytes, size_t size) {
  to->bytes = grown(to->bytes, &to->capacity, to->size + size, 1);
  if (size) memcpy(to->bytes + to->size, bytes, size);
  to->size += size;
}

static void append_number(buffer *to, uint64_t value) {
  unsigned char bytes[10];
  size_t size = 0;
  for (; value >= 0x80; value >>= 7) bytes[size++] = (unsigned char)(value | 0x80);
  bytes[size++] = (unsigned char)value;
  append(to, bytes, size);
}

static void append_text(buffer *to, const char *bytes, size_t size) {
  append_number(to, size);
  append(to, bytes, size);
}

static void append_string(buffer *to, const json_t *string) {
  append_text(to, json_string_value(string), json_string_length(string));
}

static void append_json(buffer *to, unsigned entry, const json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
  if (!text) out_of_memory();
  append_number(to, entry);
  append_text(to, text, strlen(text));
  free(text);
}

static void write_base64(packer *packer, const unsigned char *bytes, size_t size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t at = 0; at < size; at += BASE64_GROUP) {
    size_t taken = size - at < BASE64_GROUP ? size - at : BASE64_GROUP;
    unsigned bits = 0;
    for (size_t i = 0; i < taken; i++) bits |= (unsigned)bytes[at + i] << (16 - 8 * i);
    char group[] = "====";
    for (size_t i = 0; i <= taken; i++) group[i] = digits[bits >> (18 - 6 * i) & 63];
    packer->write(packer->context, group, sizeof group - 1);
  }
}

/* Only the last chunk is written before it is full, since only its Base64 may have padding. */
static void deflate_entries(packer *packer, int flush) {
  z_stream *zlib = &packer->zlib;
  zlib->next_in = (unsigned char *)packer->entries.bytes;
  zlib->avail_in = (unsigned)packer->entries.size;
  for (bool full = true; full;) {
    deflate(zlib, flush);
    full = !zlib->avail_out;
    if (!full && flush != Z_FINISH) break;
    write_base64(packer, packer->deflated, CHUNK_SIZE - zlib->avail_out);
    zlib->next_out = packer->deflated;
    zlib->avail_out = CHUNK_SIZE;
  }
  packer->entries.size = 0;
}

static void take_number(parts *it, size_t index, const json_t *value) {
  if (!json_is_number(value)) return;
  it->present |= 1U << index;
  it->values[index] = json_number_value(value);
}

/* False for a value that no shape can hold. */
static bool take_argument(parts *it, buffer *key, const char *name, const json_t *value) {
  if (json_is_number(value)) {
    size_t index = FIRST_OF_ARGS;
    while (index < NUMBER_COUNT && strcmp(name, numbers[index].name) != 0) index++;
    if (index < NUMBER_COUNT) take_number(it, index, value);
    return index < NUMBER_COUNT;
  }
  if (json_is_string(value) && strcmp(name, "text") == 0) {
    it->text = value;
    return true;
  }
  append_text(key, name, strlen(name));
  append_number(key, json_typeof(value));
  append_string(key, value);
  return json_is_string(value) || json_is_boolean(value);
}

/* Leaves the key of its shape in the packer. False if it has no shape. */
static bool take_apart(packer *packer, const json_t *event, parts *it) {
  const char *category = text_field(event, "cat"), *name = NULL;
  while (it->category < CATEGORY_COUNT && strcmp(category, categories[it->category]) != 0)
    it->category++;
  json_t *args = json_object_get(event, "args"), *value = NULL;
  if (it->category == CATEGORY_COUNT || !json_is_object(args)) return false;
  buffer *key = &packer->key;
  key->size = 0;
  take_number(it, TS, json_object_get(event, "ts"));
  take_number(it, DUR, json_object_get(event, "dur"));
  json_object_foreach(args, name, value) {
    if (!take_argument(it, key, name, value)) return false;
  }
  /* The page gets no phases, from which alone an older trace tells a wait's turn. */
  if (strcmp(category, "wait") == 0 && !(it->present & 1U << TURN)) {
    it->present |= 1U << TURN;
    it->values[TURN] = packer->turn;
  }
  const double track[] = {number_field(event, "pid"), number_field(event, "tid")};
  append(key, track, sizeof track);
  append_number(key, it->present * CATEGORY_COUNT + it->category);
  append_string(key, json_object_get(event, "name"));
  return (it->text != NULL) == (strcmp(category, "output") == 0);
}

/* All events share one clock. Their other numbers go on from the last of their category. */
static size_t slot_of(const parts *it, size_t index) {
  return index == TS ? 0 : it->category * NUMBER_COUNT + index;
}

static void add_shape(packer *packer, const json_t *event, const parts *it) {
  json_t *shape = json_deep_copy(event), *args = json_object_get(shape, "args");
  json_t *list = json_array();
  json_object_del(args, "text");
  for (size_t i = 0; i < NUMBER_COUNT; i++) {
    if (!(it->present & 1U << i)) continue;
    json_object_del(i < FIRST_OF_ARGS ? shape : args, numbers[i].name);
    json_array_append_new(
        list, json_pack("[sii]", numbers[i].name, (int)slot_of(it, i), numbers[i].scale));
  }
  json_object_set_new(shape, "numbers", list);
  append_json(&packer->entries, NEW_SHAPE, shape);
  json_decref(shape);
}

static uint64_t shape_of(packer *packer, const json_t *event, const parts *it) {
  const buffer *key = &packer->key;
  const json_t *known = json_object_getn(packer->shapes, key->bytes, key->size);
  if (known) return (uint64_t)json_integer_value(known);
  json_int_t next = (json_int_t)json_object_size(packer->shapes);
  if (json_object_setn_new_nocheck(packer->shapes, key->bytes, key->size, json_integer(next)))
    out_of_memory();
  add_shape(packer, event, it);
  return (uint64_t)next;
}

/* Within what JavaScript counts exactly, also for a difference with its sign. */
static int64_t rounded(double value) {
  const double limit = 0x1p50;
  return (int64_t)(value < 0 ? 0 : value > limit ? limit : value + 0.5);
}

static void add_shaped(packer *packer, const json_t *event, const parts *it) {
  append_number(&packer->entries, FIRST_SHAPE + shape_of(packer, event, it));
  for (size_t i = 0; i < NUMBER_COUNT; i++) {
    if (!(it->present & 1U << i)) continue;
    /* It is the end that is rounded, so that what happened inside an event stays inside. */
    double base = i == DUR ? it->values[TS] * TIME_SCALE : 0;
    int64_t value = rounded(base + it->values[i] * numbers[i].scale) - rounded(base);
    int64_t *slot = &packer->slots[slot_of(it, i)], change = value - *slot;
    append_number(&packer->entries, (uint64_t)(change < 0 ? -2 * change + 1 : 2 * change));
    *slot = value;
  }
  if (it->text) append_string(&packer->entries, it->text);
}

void packer_add(packer *packer, const json_t *event) {
  const char *category = text_field(event, "cat");
  parts it = {0};
  if (strcmp(category, "phase") == 0)
    packer->turn = number_field(json_object_get(event, "args"), "turn");
  else if (take_apart(packer, event, &it))
    add_shaped(packer, event, &it);
  else if (strcmp(category, "flow") != 0 && !field_is(event, "ph", "e"))
    append_json(&packer->entries, AS_IT_IS, event);
  if (packer->entries.size >= CHUNK_SIZE) deflate_entries(packer, Z_NO_FLUSH);
}

packer *packer_create(void (*write)(void *context, const char *bytes, size_t size), void *context) {
  enum { LEVEL = 4 }; /* Higher ones take several times as long, to save a few percent. */
  packer *made = grown(NULL, &(size_t){0}, 1, sizeof *made);
  made->write = write;
  made->context = context;
  made->shapes = json_object();
  if (deflateInit(&made->zlib, LEVEL) != Z_OK) out_of_memory();
  made->zlib.next_out = made->deflated;
  made->zlib.avail_out = CHUNK_SIZE;
  return made;
}

void packer_finish(packer *packer, const json_t *about) {
  json_t *last = json_pack("{s:O}", "rondo", about);
  append_json(&packer->entries, AS_IT_IS, last);
  json_decref(last);
  deflate_entries(packer, Z_FINISH);
  deflateEnd(&packer->zlib);
  json_decref(packer->shapes);
  free(packer->key.bytes);
  free(packer->entries.bytes);
  free(packer);
}
