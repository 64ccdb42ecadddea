/* One loop's recording, as rondo/trace.h lays it out. */
#ifndef CLI_TRACE_RECORDING_H
#define CLI_TRACE_RECORDING_H

#include <jansson.h>
#include <rondo.h>

#include "../mapped_file.h"

typedef struct recording {
  mapped_file file;
  rondo_recording header; /* a copy: a child that outlives the command is still adding */
  rondo_time start;
  bool has_engine;
} recording;

/* The recordings in a directory, the earliest first. What is wrong with any goes to `about`. */
recording *recordings_open(const char *directory, size_t *count, json_t *about);
void recordings_close(recording *all, size_t count);

/* The record after `record`, the first one after NULL, and NULL after the last. */
const rondo_record *recording_next(const recording *from, const rondo_record *record);

static inline const char *record_bytes(const rondo_record *record) {
  return (const char *)(record + 1);
}

static inline bool is_engine_begin(const rondo_record *record) {
  return record->type == RONDO_RECORD_BEGIN && !(record->flags & RONDO_RECORD_OF_LOOP);
}

#endif
