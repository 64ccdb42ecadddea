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
  uint32_t thread_id; /* the engine's number for a worker, or 0 */
} recording;

/* The recordings in a directory, the earliest first. What is wrong with any goes to `about`. */
recording *recordings_open(const char *directory, size_t *count, json_t *about);
void recordings_close(recording *all, size_t count);

/* The record after `record`, the first one after NULL, and NULL after the last. */
const rondo_record *recording_next(const recording *from, const rondo_record *record);

static inline const char *record_bytes(const rondo_record *record) {
  return (const char *)(record + 1);
}

static inline bool is_among(const rondo_record *record, uint32_t types) {
  return record->type < 32 && types >> record->type & 1;
}

/* Such a record ends with its `time`, so the fields after that are read by the functions below. */
static inline bool is_brief(const rondo_record *record) {
  enum { NEVER = RONDO_RECORDS_WITH_BYTES | 1 << RONDO_RECORD_SCHEDULE | 1 << RONDO_RECORD_WAIT };
  return record->flags & RONDO_RECORD_BRIEF && !is_among(record, NEVER);
}

static inline uint32_t record_kind(const rondo_record *record) {
  if (!is_brief(record)) return record->kind;
  return record->type == RONDO_RECORD_BEGIN && record->flags & RONDO_RECORD_OF_LOOP ? record->queue
                                                                                    : 0;
}

static inline uint64_t record_value(const rondo_record *record) {
  return is_brief(record) ? 0 : record->value;
}

static inline uint32_t record_name(const rondo_record *record) {
  return is_brief(record) ? 0 : record->name;
}

static inline bool is_engine_begin(const rondo_record *record) {
  return record->type == RONDO_RECORD_BEGIN && !(record->flags & RONDO_RECORD_OF_LOOP);
}

#endif
