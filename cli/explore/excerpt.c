#include "excerpt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../trace/growth.h"

enum { MAX_LINES = 16, MAX_WIDTH = 200, MAX_COMPARED = 1500 };

typedef struct line {
  const char *start;
  size_t size;
} line;

typedef struct lines {
  line *each;
  size_t count;
} lines;

static lines split(const output *output) {
  lines all = {0};
  size_t capacity = 0;
  for (size_t at = 0; at < output->size; at += all.each[all.count++].size + 1) {
    const char *start = output->bytes + at, *end = memchr(start, '\n', output->size - at);
    all.each = grown(all.each, &capacity, all.count + 1, sizeof(line));
    all.each[all.count] = (line){start, end ? (size_t)(end - start) : output->size - at};
  }
  return all;
}

/* The program's control characters must not act on the terminal. */
static void print_line(FILE *to, const char *mark, line line, size_t *printed) {
  if (++*printed > MAX_LINES) return;
  fprintf(to, "    %s", mark);
  for (size_t i = 0; i < line.size; i++) {
    unsigned char byte = (unsigned char)line.start[i];
    if (i >= MAX_WIDTH && (byte & 0xc0) != 0x80) {
      fputs("...", to);
      break;
    }
    if ((byte < ' ' && byte != '\t') || byte == 0x7f)
      fprintf(to, "^%c", byte ^ 0x40);
    else
      fputc(byte, to);
  }
  fputc('\n', to);
}

/* Test runners print timings, so lines that differ only in digits can be taken for the same. */
static bool are_same(line one, line other, bool loosely) {
  if (!loosely) return one.size == other.size && memcmp(one.start, other.start, one.size) == 0;
  const char *a = one.start, *b = other.start, *a_end = a + one.size, *b_end = b + other.size;
  for (;; a++, b++) {
    while (a < a_end && *a && strchr("0123456789.", *a)) a++;
    while (b < b_end && *b && strchr("0123456789.", *b)) b++;
    if (a == a_end || b == b_end) return a == a_end && b == b_end;
    if (*a != *b) return false;
  }
}

/* By the longest common subsequence. */
static void print_changes(FILE *to, lines old, lines new, bool loosely, size_t *printed) {
  for (; old.count && new.count &&are_same(*old.each, *new.each, loosely); old.each++, new.each++)
    old.count--, new.count--;
  size_t rows = old.count < MAX_COMPARED ? old.count : MAX_COMPARED;
  size_t columns = new.count < MAX_COMPARED ? new.count : MAX_COMPARED, width = columns + 1;
  uint16_t *common = grown(NULL, &(size_t){0}, (rows + 1) * width, sizeof *common);
  for (size_t i = rows; i--;)
    for (size_t j = columns; j--;) {
      uint16_t *cell = &common[i * width + j],
               longer = cell[1] > cell[width] ? cell[1] : cell[width];
      *cell = are_same(old.each[i], new.each[j], loosely) ? cell[width + 1] + 1 : longer;
    }
  bool shows_all = rows + columns <= MAX_LINES;
  for (size_t i = 0, j = 0; i < rows || j < columns;) {
    const uint16_t *cell = &common[i * width + j];
    if (i < rows && j < columns && are_same(old.each[i], new.each[j], loosely)) {
      if (shows_all) print_line(to, "  ", new.each[j], printed);
      i++, j++;
    } else if (j == columns || (i < rows && cell[width] >= cell[1])) {
      print_line(to, "- ", old.each[i++], printed);
    } else {
      print_line(to, "+ ", new.each[j++], printed);
    }
  }
  free(common);
}

static bool differ_in_words(lines old, lines new) {
  for (size_t i = 0; i < old.count && old.count == new.count; i++)
    if (!are_same(old.each[i], new.each[i], true)) return true;
  return old.count != new.count;
}

void print_excerpt(FILE *to, const char *title, const output *own, const output *usual) {
  if (usual ? own->total == usual->total && own->sum == usual->sum : !own->size) return;
  fprintf(to, "  %s\n", title);
  size_t printed = 0;
  lines new = split(own), old = usual ? split(usual) : (lines){0};
  if (usual)
    print_changes(to, old, new, new.count > MAX_LINES &&differ_in_words(old, new), &printed);
  for (size_t i = 0; !usual && i < new.count; i++) print_line(to, "", new.each[i], &printed);
  if (printed > MAX_LINES) fprintf(to, "    and %zu more lines\n", printed - MAX_LINES);
  free(new.each);
  free(old.each);
}

void print_message(FILE *to, const char *message) {
  lines all = split(&(output){.bytes = (char *)message, .size = strlen(message)});
  size_t printed = 0;
  for (size_t i = 0; i < all.count; i++)
    if (all.each[i].size) print_line(to, "", all.each[i], &printed);
  if (printed > MAX_LINES) fprintf(to, "    and %zu more lines\n", printed - MAX_LINES);
  free(all.each);
}
