/* A recording's file. It is mapped, so what has been added outlives a crash or SIGKILL, and no
 * descriptor is held that the program could notice or close. */
#ifndef OBSERVE_TRACE_FILE_H
#define OBSERVE_TRACE_FILE_H

#include <rondo/trace.h>
#include <stdatomic.h>

typedef struct trace_file {
  rondo_recording *header; /* NULL if there is no file */
  _Atomic uint64_t *spent; /* by all recordings in the directory; guards no other memory */
  uint64_t max_size, size, allocated;
  char *path;
} trace_file;

int trace_file_open(trace_file *file, const char *directory, uint64_t max_size);
void trace_file_close(trace_file *file);

/* Whether it has stopped for good. */
static inline bool trace_file_full(const trace_file *file) {
  return !file->header || file->header->error;
}

/* Adds the record and, unless `bytes` is NULL, record->value bytes. False if it is full. */
bool trace_file_add(trace_file *file, const rondo_record *record, const void *bytes);

#endif
