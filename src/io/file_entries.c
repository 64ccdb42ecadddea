/* Reading directories. The number of entries is not known beforehand, so they are first packed into
 * a growing buffer, and then copied behind an array of rondo_dir_entry that points at them. */
#include "io/file_entries.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The entries so far, each as a byte for its type and then its name. */
typedef struct packed_entries {
  char *bytes;
  size_t size, capacity, count;
} packed_entries;

static int pack(packed_entries *packed, const struct dirent *entry) {
  size_t size = 1 + strlen(entry->d_name) + 1;
  if (!packed->bytes || packed->capacity - packed->size < size) {
    size_t capacity = packed->capacity * 2 + size + 512;
    char *grown = realloc(packed->bytes, capacity);
    if (!grown) return -ENOMEM;
    packed->bytes = grown;
    packed->capacity = capacity;
  }
  packed->bytes[packed->size] = (char)entry->d_type;
  memcpy(packed->bytes + packed->size + 1, entry->d_name, size - 1);
  packed->size += size;
  packed->count++;
  return 0;
}

static int pack_next(packed_entries *packed, DIR *dir, size_t limit) {
  while (packed->count < limit && packed->count < INT_MAX) {
    errno = 0;
    const struct dirent *entry = readdir(dir);
    if (!entry) return -errno;
    if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
    if (pack(packed, entry) < 0) return -ENOMEM;
  }
  return 0;
}

static rondo_dir_entry *unpack(const packed_entries *packed) {
  rondo_dir_entry *entries = malloc(packed->count * sizeof *entries + packed->size);
  if (!entries) return NULL;
  const char *next = memcpy(entries + packed->count, packed->bytes, packed->size);
  for (size_t i = 0; i < packed->count; i++) {
    entries[i] = (rondo_dir_entry){.name = next + 1, .type = (unsigned char)*next};
    next += 1 + strlen(next + 1) + 1;
  }
  return entries;
}

static int64_t read_entries(DIR *dir, size_t limit, void **entries) {
  packed_entries packed = {0};
  int status = pack_next(&packed, dir, limit);
  if (!status && packed.count) {
    *entries = unpack(&packed);
    if (!*entries) status = -ENOMEM;
  }
  free(packed.bytes);
  return status ? status : (int64_t)packed.count;
}

/* A read that fails rewinds the directory, so that no entry is lost. */
int64_t file_readdir(rondo_file_op *op) {
  long start = telldir(op->dir);
  int64_t count = read_entries(op->dir, op->count, &op->out);
  if (count < 0) seekdir(op->dir, start);
  return count;
}

static int by_name(const void *left, const void *right) {
  return strcmp(((const rondo_dir_entry *)left)->name, ((const rondo_dir_entry *)right)->name);
}

int64_t file_scandir(rondo_file_op *op) {
  DIR *dir = opendir(op->path);
  if (!dir) return -errno;
  int64_t count = read_entries(dir, SIZE_MAX, &op->out);
  closedir(dir);
  if (count > 1) qsort(op->out, count, sizeof(rondo_dir_entry), by_name);
  return count;
}
