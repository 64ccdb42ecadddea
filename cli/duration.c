#include "duration.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define NOT_A_DURATION "is not a duration; write one as 100ms or 0.1s"
#define LONGEST (365 * 24 * 3600 * RONDO_SECOND)

static const struct {
  rondo_time size;
  const char *names[8];
} units[] = {
    {1, {"ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds"}},
    /* Keyboards give either the micro sign or the Greek letter. */
    {1000, {"us", "\u00b5s", "\u03bcs", "usec", "usecs", "micros", "microsecond", "microseconds"}},
    {RONDO_MILLISECOND, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}},
    {RONDO_SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {60 * RONDO_SECOND, {"m", "min", "mins", "minute", "minutes"}},
    {3600 * RONDO_SECOND, {"h", "hr", "hrs", "hour", "hours"}},
};

/* With the no-break spaces that come along when "100 ms" is copied from a page. */
static size_t space_at(const char *at) {
  if (strncmp(at, "\u00a0", 2) == 0) return 2;
  if (strncmp(at, "\u202f", 3) == 0) return 3;
  return isspace((unsigned char)*at) != 0;
}

static const char *skip_spaces(const char *at) {
  while (space_at(at)) at += space_at(at);
  return at;
}

/* Moves `*at` past a number. Gives NULL, or what is wrong. */
static const char *read_number(const char **at, long double *number) {
  const char *start = *at;
  size_t length = strspn(start, DIGITS "_"), whole = length, fraction = 0;
  char mark = start[length];
  if (mark == '.' || mark == ',') length += 1 + (fraction = strspn(start + length + 1, DIGITS));
  if ((!whole && !fraction) || *start == '_') return NOT_A_DURATION;
  if (mark == ',' && fraction == 3 && whole && whole <= 3 && *start != '0')
    return "has a comma that could mark thousands or a fraction; leave it out, or use a point";
  if (tolower((unsigned char)start[length]) == 'e') {
    size_t sign = start[length + 1] == '+' || start[length + 1] == '-';
    size_t exponent = strspn(start + length + 1 + sign, DIGITS);
    if (exponent) length += 1 + sign + exponent;
  }
  char plain[64], *end = plain;
  if (length >= sizeof plain) return "has too many digits";
  for (size_t i = 0; i < length; i++)
    if (start[i] != '_') *end++ = (char)(start[i] == ',' ? '.' : start[i]);
  *end = '\0';
  *number = strtold(plain, NULL);
  *at = start + length;
  return NULL;
}

static size_t word_length(const char *at) {
  size_t length = 0;
  while ((isalpha((unsigned char)at[length]) || at[length] & 0x80) && !space_at(at + length))
    length++;
  return length;
}

/* 0 if there is no such unit. */
static rondo_time unit_named(const char *word, size_t length) {
  for (size_t i = 0; i < sizeof units / sizeof units[0]; i++)
    for (size_t j = 0; j < sizeof units[i].names / sizeof(char *) && units[i].names[j]; j++)
      if (strlen(units[i].names[j]) == length && strncasecmp(word, units[i].names[j], length) == 0)
        return units[i].size;
  return 0;
}

const char *duration_parse(const char *text, rondo_time *duration) {
  const char *at = skip_spaces(text);
  if (*at == '-') return at[1] && strchr(DIGITS ".", at[1]) ? "is negative" : NOT_A_DURATION;
  if (*at == '+') at++;
  long double total = 0;
  rondo_time last_unit = RONDO_NEVER;
  do {
    long double number = 0;
    const char *problem = read_number(&at, &number);
    if (problem) return problem;
    at = skip_spaces(at);
    size_t length = word_length(at);
    if (!length && *at) return NOT_A_DURATION;
    if (!length && last_unit != RONDO_NEVER) return "needs a unit after each number, as in 1m30s";
    rondo_time unit = length ? unit_named(at, length) : RONDO_MILLISECOND;
    if (!unit) return "has an unknown unit; use ns, us, ms, s, min or h";
    if (unit >= last_unit) return "needs its units in falling order, as in 1m30s";
    last_unit = unit;
    total += number * unit;
    at = skip_spaces(at + length);
  } while (*at);
  if (total > LONGEST) return "is longer than a year";
  if (total > 0 && total < 0.5L) return "is shorter than a nanosecond";
  *duration = (rondo_time)(total + 0.5L);
  return NULL;
}
