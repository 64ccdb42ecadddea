#include "served_file.h"

#include <stdlib.h>
#include <string.h>

#include "cli/mapped_file.h"
#include "fuzzer.h"

static struct {
  const char *path;
  mapped_file file;
} served[4];

static size_t place_of(const char *path) {
  size_t place = 0;
  while (served[place].path && strcmp(served[place].path, path) != 0) place++;
  return place;
}

void serve_file(const char *path, const void *bytes, size_t size) {
  size_t place = place_of(path);
  assert(place + 1 < sizeof served / sizeof served[0]);
  served[place].path = path;
  served[place].file = (mapped_file){bytes, size};
}

bool file_map(mapped_file *file, const char *path) {
  mapped_file from = served[place_of(path)].file;
  char *copy = from.size ? malloc(from.size) : NULL;
  *file = copy ? (mapped_file){memcpy(copy, from.bytes, from.size), from.size} : (mapped_file){0};
  return copy;
}

void file_unmap(mapped_file *file) {
  free((void *)file->bytes);
  *file = (mapped_file){0};
}
