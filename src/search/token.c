/* A schedule as text. docs/schedules.md gives the format. These are pure functions on bytes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "schedule/decisions.h"
#include "schedule/hash.h"
#include "search/trail.h"

/* Crockford's base 32, which survives a change of case, and which a double click selects whole. */
static const char digits[] = "0123456789abcdefghjkmnpqrstvwxyz";

enum { DIGIT_BITS = 5, CHECK_BYTES = 3, KEY_BYTES = 4, LONGEST_NUMBER = 5 };
enum {
  STRATEGY_BITS = 0x0f,
  HAS_SEED = 0x10,
  HAS_DELAY = 0x20,
  HAS_TRAIL = 0x40,
  HAS_FLAGS = 0x80
};

typedef struct writer {
  char *end;
  uint32_t bits, bit_count, check;
} writer;

static void put_byte(writer *out, uint8_t byte) {
  out->check = mix(out->check, byte);
  out->bits = out->bits << 8 | byte;
  for (out->bit_count += 8; out->bit_count >= DIGIT_BITS;) {
    out->bit_count -= DIGIT_BITS;
    *out->end++ = digits[out->bits >> out->bit_count & 31];
  }
}

static void put_fixed(writer *out, uint32_t value, unsigned size) {
  for (unsigned i = 0; i < size; i++) put_byte(out, (uint8_t)(value >> 8 * i));
}

static void put_number(writer *out, uint32_t value) {
  for (; value > 0x7f; value >>= 7) put_byte(out, (uint8_t)(value | 0x80));
  put_byte(out, (uint8_t)value);
}

static void put_schedule(writer *out, const rondo_schedule *schedule) {
  bool has_delay = schedule->max_delay != RONDO_DEFAULT_MAX_DELAY;
  put_byte(out, (uint8_t)(schedule->strategy | (schedule->seed ? HAS_SEED : 0) |
                          (has_delay ? HAS_DELAY : 0) | (schedule->length ? HAS_TRAIL : 0) |
                          (schedule->flags ? HAS_FLAGS : 0)));
  if (schedule->flags) put_number(out, schedule->flags);
  for (int i = 0; i < 2 && schedule->flags & RONDO_SCHEDULE_PINNED; i++)
    put_fixed(out, schedule->random[i], KEY_BYTES);
  if (schedule->seed) put_number(out, schedule->seed);
  if (has_delay) put_number(out, (uint32_t)(schedule->max_delay / 1000));
  if (schedule->length) put_number(out, schedule->length);
  for (unsigned i = 0; i < trail_size(schedule->length); i++) put_byte(out, schedule->trail[i]);
  if (schedule->format >= 2) put_number(out, schedule->outcome);
  put_number(out, schedule->decision_count);
  for (uint32_t i = 0; i < schedule->decision_count; i++) {
    put_fixed(out, schedule->decisions[i].key, KEY_BYTES);
    put_number(out, schedule->decisions[i].value + 1); /* RONDO_ALWAYS takes one byte. */
  }
}

char *rondo_schedule_token(const rondo_schedule *schedule) {
  if (!schedule || !schedule_is_valid(schedule)) return NULL;
  size_t bytes = 80 + (size_t)schedule->decision_count * (KEY_BYTES + LONGEST_NUMBER);
  char *token = malloc(2 * bytes);
  if (!token) return NULL;
  writer out = {.end = stpcpy(token, schedule->format < 2 ? "r1-" : "r2-")};
  if (schedule->format >= 2) out.check = schedule->format - 1;
  put_schedule(&out, schedule);
  put_fixed(&out, out.check, CHECK_BYTES);
  if (out.bit_count) *out.end++ = digits[out.bits << (DIGIT_BITS - out.bit_count) & 31];
  *out.end = 0;
  return token;
}

typedef struct reader {
  const char *next, *end;
  uint32_t bits, bit_count, check;
  bool damaged;
} reader;

static bool is_one_of(char character, const char *set) {
  return character && strchr(set, character);
}

/* 0 at the end. A token may have been wrapped. */
static char take_character(reader *in) {
  while (in->next < in->end && is_one_of(*in->next, " \t\r\n")) in->next++;
  if (in->next == in->end) return 0;
  in->damaged |= !*in->next;
  char character = *in->next++;
  return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

static uint8_t take_byte(reader *in) {
  while (in->bit_count < 8) {
    char character = take_character(in);
    if (character == 'o') character = '0';
    if (character == 'i' || character == 'l') character = '1';
    in->damaged |= !is_one_of(character, digits);
    if (in->damaged) return 0;
    in->bits = in->bits << DIGIT_BITS | (uint32_t)(strchr(digits, character) - digits);
    in->bit_count += DIGIT_BITS;
  }
  in->bit_count -= 8;
  uint8_t byte = (uint8_t)(in->bits >> in->bit_count);
  in->check = mix(in->check, byte);
  return byte;
}

static uint32_t take_fixed(reader *in, unsigned size) {
  uint32_t value = 0;
  for (unsigned i = 0; i < size; i++) value |= (uint32_t)take_byte(in) << 8 * i;
  return value;
}

static uint32_t take_number(reader *in) {
  uint64_t value = 0;
  uint8_t byte = 0x80;
  for (unsigned i = 0; i < LONGEST_NUMBER && byte & 0x80; i++) {
    byte = take_byte(in);
    value |= (uint64_t)(byte & 0x7f) << 7 * i;
  }
  in->damaged |= byte & 0x80 || value > UINT32_MAX;
  return (uint32_t)value;
}

static void take_schedule(reader *in, rondo_schedule *schedule) {
  uint8_t head = take_byte(in);
  schedule->strategy = (rondo_strategy)(head & STRATEGY_BITS);
  if (head & HAS_FLAGS) schedule->flags = take_number(in);
  for (int i = 0; i < 2 && schedule->flags & RONDO_SCHEDULE_PINNED; i++)
    schedule->random[i] = take_fixed(in, KEY_BYTES);
  if (head & HAS_SEED) schedule->seed = take_number(in);
  if (head & HAS_DELAY) schedule->max_delay = (rondo_time)take_number(in) * 1000;
  if (head & HAS_TRAIL) schedule->length = take_number(in);
  for (unsigned i = 0; i < trail_size(schedule->length); i++) schedule->trail[i] = take_byte(in);
  if (schedule->format >= 2) schedule->outcome = take_number(in);
  uint32_t count = take_number(in);
  in->damaged |= count > RONDO_MAX_DECISIONS;
  for (; !in->damaged && schedule->decision_count < count; schedule->decision_count++) {
    rondo_decision *decision = &schedule->decisions[schedule->decision_count];
    decision->key = take_fixed(in, KEY_BYTES);
    decision->value = take_number(in) - 1;
  }
}

/* Gives the format. */
static int take_prefix(reader *in) {
  if (take_character(in) != 'r') return -EINVAL;
  unsigned version = 0;
  char character = take_character(in);
  for (; character >= '0' && character <= '9' && version < 1000; character = take_character(in))
    version = version * 10 + (unsigned)(character - '0');
  if (character != '-' || !version) return -EINVAL;
  return version <= LATEST_FORMAT ? (int)version : -ENOTSUP;
}

/* What editors and chats put around a word: a byte order mark, a no-break or zero-width space,
 * straight or curled quotes, and punctuation. */
static size_t wrapping_size(const char *from, const char *to, bool at_end) {
  static const char *const marks[] = {" ",      "\t",     "\r",     "\n",     "\"",     "'",
                                      "`",      ".",      ",",      ";",      "\ufeff", "\u00a0",
                                      "\u200b", "\u2018", "\u2019", "\u201c", "\u201d"};
  for (size_t i = 0; i < sizeof marks / sizeof marks[0]; i++) {
    size_t size = strlen(marks[i]);
    if (size <= (size_t)(to - from) && memcmp(at_end ? to - size : from, marks[i], size) == 0)
      return size;
  }
  return 0;
}

int rondo_schedule_parse(rondo_schedule *schedule, const char *token, size_t size) {
  if (!schedule || !token) return -EINVAL;
  reader in = {.next = token, .end = token + size};
  for (size_t skip; (skip = wrapping_size(in.next, in.end, false));) in.next += skip;
  for (size_t skip; (skip = wrapping_size(in.next, in.end, true));) in.end -= skip;
  rondo_schedule_init(schedule);
  int format = take_prefix(&in);
  if (format < 0) return format;
  schedule->format = (uint32_t)format;
  in.check = schedule->format - 1;
  take_schedule(&in, schedule);
  uint32_t check = in.check & ((1U << 8 * CHECK_BYTES) - 1);
  in.damaged |= take_fixed(&in, CHECK_BYTES) != check;
  bool ended = in.next == in.end && !(in.bits & ((1U << in.bit_count) - 1));
  if (!in.damaged && ended && schedule_is_valid(schedule)) return 0;
  rondo_schedule_init(schedule);
  return -EBADMSG;
}
