#include "recording.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "fields.h"
#include "growth.h"

static uint64_t byte_count(const rondo_record *record) {
  return is_among(record, RONDO_RECORDS_WITH_BYTES) ? record->value : 0;
}

static uint64_t size_in_file(const rondo_record *record) {
  return is_brief(record) ? RONDO_BRIEF_RECORD_SIZE
                          : sizeof *record + (byte_count(record) + 7) / 8 * 8;
}

const rondo_record *recording_next(const recording *from, const rondo_record *record) {
  uint64_t at = sizeof from->header, size = from->header.size;
  if (record) at = (uint64_t)((const char *)record - from->file.bytes) + size_in_file(record);
  if (at + RONDO_BRIEF_RECORD_SIZE > size) return NULL;
  const rondo_record *next = (const rondo_record *)(from->file.bytes + at);
  if (is_brief(next)) return next;
  return at + sizeof *next <= size && byte_count(next) <= size - at - sizeof *next ? next : NULL;
}

static bool read_header(recording *it, json_t *about) {
  rondo_recording *header = &it->header;
  if (it->file.size < sizeof *header) return false;
  memcpy(header, it->file.bytes, sizeof *header);
  if (memcmp(header->magic, RONDO_RECORDING_MAGIC, sizeof header->magic) != 0) return false;
  if (header->version > RONDO_RECORDING_VERSION) {
    leave_out(about, "A program was built with a newer rondo; trace it with that one.");
    return false;
  }
  if (header->size > it->file.size) header->size = it->file.size;
  header->command[sizeof header->command - 1] = 0;
  header->library_source[sizeof header->library_source - 1] = 0;
  return true;
}

static bool open_one(recording *it, const char *path, json_t *about) {
  *it = (recording){0};
  if (!file_map(&it->file, path) || !read_header(it, about)) {
    file_unmap(&it->file);
    return false;
  }
  const rondo_record *record = recording_next(it, NULL);
  it->start = record ? record->time : RONDO_NEVER;
  for (; record && !is_engine_begin(record); record = recording_next(it, record))
    if (record->type == RONDO_RECORD_THREAD) it->thread_id = record->id;
  it->has_engine = record != NULL;
  if (record) it->start = record->time;
  return true;
}

static int by_start(const void *left, const void *right) {
  rondo_time a = ((const recording *)left)->start, b = ((const recording *)right)->start;
  return (a > b) - (a < b);
}

recording *recordings_open(const char *directory, size_t *count, json_t *about) {
  size_t capacity = 0;
  recording *all = grown(NULL, &capacity, 1, sizeof *all);
  *count = 0;
  DIR *entries = opendir(directory);
  if (!entries) leave_out(about, "%s could not be read: %s.", directory, strerror(errno));
  for (struct dirent *entry = NULL; entries && (entry = readdir(entries));) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, entry->d_name);
    all = grown(all, &capacity, *count + 1, sizeof *all);
    if (strncmp(entry->d_name, "loop-", 5) == 0 && open_one(&all[*count], path, about)) ++*count;
  }
  if (entries) closedir(entries);
  qsort(all, *count, sizeof *all, by_start);
  return all;
}

void recordings_close(recording *all, size_t count) {
  for (size_t i = 0; i < count; i++) file_unmap(&all[i].file);
  free(all);
}
