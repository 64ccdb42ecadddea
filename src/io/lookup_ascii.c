/* Converts an international host name to the ASCII form that DNS uses: Punycode (RFC 3492). The C
 * library's AI_IDN would depend on the locale and on libidn2 being installed. */
#include <assert.h>
#include <errno.h>
#include <rondo/lookup.h>

enum { BASE = 36, T_MIN = 1, T_MAX = 26, SKEW = 38, DAMP = 700, FIRST_BIAS = 72, NOT_ASCII = 0x80 };

/* `length` keeps counting when `text` is full, so overflow is checked once for each label. */
typedef struct ascii_name {
  char *text;
  size_t length;
} ascii_name;

static void put(ascii_name *name, uint32_t character) {
  if (name->length < RONDO_NAME_SIZE) name->text[name->length] = (char)character;
  name->length++;
}

/* The next code point, or -1 if the bytes are not UTF-8. */
static int32_t take_point(const unsigned char **next) {
  static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
  int32_t point = *(*next)++;
  if (point < NOT_ASCII) return point;
  if (point < 0xc0 || point >= 0xf8) return -1;
  int more = 1 + (point >= 0xe0) + (point >= 0xf0);
  point &= 0x3f >> more;
  for (int i = 0; i < more; i++) {
    if ((**next & 0xc0) != 0x80) return -1;
    point = point << 6 | (*(*next)++ & 0x3f);
  }
  bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
  return point < least[more] || point > 0x10ffff || is_surrogate ? -1 : point;
}

/* The four full stops that separate labels (RFC 3490, 3.1). */
static bool is_dot(int32_t point) {
  return point == '.' || point == 0x3002 || point == 0xff0e || point == 0xff61;
}

static void put_digit(ascii_name *name, uint32_t digit) {
  put(name, digit < 26 ? 'a' + digit : '0' + digit - 26);
}

static void put_number(ascii_name *name, uint32_t number, uint32_t bias) {
  for (uint32_t weight = BASE;; weight += BASE) {
    uint32_t threshold = weight <= bias ? T_MIN : weight - bias;
    if (threshold > T_MAX) threshold = T_MAX;
    if (number < threshold) break;
    put_digit(name, threshold + (number - threshold) % (BASE - threshold));
    number = (number - threshold) / (BASE - threshold);
  }
  put_digit(name, number);
}

static uint32_t next_bias(uint32_t delta, uint32_t points, bool first) {
  delta /= first ? DAMP : 2;
  delta += delta / points;
  uint32_t bias = 0;
  for (; delta > (BASE - T_MIN) * T_MAX / 2; bias += BASE) delta /= BASE - T_MIN;
  return bias + (BASE - T_MIN + 1) * delta / (delta + SKEW);
}

/* Encodes the code points beyond ASCII and their positions, smallest first (RFC 3492, 6.3). `plain`
 * is the number of ASCII ones. A label has at most 255 code points, so `delta` cannot overflow. */
static void put_insertions(ascii_name *name, const uint32_t *points, uint32_t count,
                           uint32_t plain) {
  assert(plain <= count && count < RONDO_NAME_SIZE);
  uint32_t current = NOT_ASCII, delta = 0, bias = FIRST_BIAS;
  for (uint32_t placed = plain; placed < count; current++, delta++) {
    uint32_t smallest = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++)
      if (points[i] >= current && points[i] < smallest) smallest = points[i];
    delta += (smallest - current) * (placed + 1);
    current = smallest;
    for (uint32_t i = 0; i < count; i++) {
      if (points[i] < current) delta++;
      if (points[i] != current) continue;
      put_number(name, delta, bias);
      bias = next_bias(delta, placed + 1, placed == plain);
      delta = 0;
      placed++;
    }
  }
}

static void put_label(ascii_name *name, const uint32_t *points, uint32_t count) {
  uint32_t plain = 0;
  for (uint32_t i = 0; i < count; i++) plain += points[i] < NOT_ASCII;
  for (const char *prefix = "xn--"; plain < count && *prefix; prefix++) put(name, *prefix);
  for (uint32_t i = 0; i < count; i++)
    if (points[i] < NOT_ASCII) put(name, points[i]);
  if (plain && plain < count) put(name, '-');
  put_insertions(name, points, count, plain);
}

int rondo_host_to_ascii(const char *host, char ascii[RONDO_NAME_SIZE]) {
  if (!host || !*host || !ascii) return -EINVAL;
  ascii[0] = '\0';
  ascii_name name = {ascii, 0};
  uint32_t label[RONDO_NAME_SIZE], count = 0;
  for (const unsigned char *next = (const unsigned char *)host;;) {
    int32_t point = take_point(&next);
    if (point < 0 || count == RONDO_NAME_SIZE) return -EINVAL;
    if (point && !is_dot(point)) {
      label[count++] = point;
      continue;
    }
    put_label(&name, label, count);
    put(&name, point ? '.' : '\0');
    count = 0;
    if (name.length > RONDO_NAME_SIZE) return -EINVAL;
    if (!point) return 0;
  }
}
