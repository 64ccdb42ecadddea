/* What one recording tells: its records joined into things with a beginning and an end. */
#ifndef CLI_TRACE_TRACK_H
#define CLI_TRACE_TRACK_H

#include "recording.h"

typedef enum item_type {
  ITEM_NONE,
  ITEM_PHASE,
  ITEM_WAIT,
  ITEM_CALLBACK,
  ITEM_SCHEDULE,
  ITEM_READY,
  ITEM_CANCEL,
  ITEM_OUTPUT,
} item_type;

typedef struct item {
  const rondo_record *record; /* the first that tells of it; NULL for a callback that none began */
  rondo_time begin, end;      /* a schedule's end is when its present wait began */
  rondo_time waited;
  uint32_t schedule, parent; /* items */
  uint32_t kind, name;       /* as in a record */
  uint32_t turn;
  uint32_t count;  /* a schedule's callbacks, or the records of an output */
  uint32_t number; /* its id in the trace, once it has been written */
  uint8_t type, phase, queue;
  bool of_loop : 1;
  bool internal : 1;
  bool repeats : 1;
  bool hidden : 1; /* no part of the trace */
  bool unfinished : 1;
  bool found_io : 1; /* of a wait */
} item;

typedef struct track {
  const recording *recording;
  item *items; /* in the order in which they began; the first is none */
  size_t count;
} track;

/* `ended` is when the process ended, or 0 if that is not known. The caller frees the items. */
track track_read(const recording *from, rondo_time ended);

#endif
