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
  ITEM_RESTART,
  ITEM_OUTPUT,
  ITEM_ERROR,
  ITEM_UNSEEN,
  ITEM_REQUEST,
  ITEM_RESPONSE,
} item_type;

typedef struct item {
  const rondo_record *record; /* the first that tells of it; NULL for a callback that none began */
  rondo_time begin, end;      /* a schedule's end is when its present wait began */
  rondo_time waited;
  uint32_t schedule, parent; /* items */
  uint32_t resource; /* the schedule that began a callback: a socket's, say, not its listener's */
  union {
    uint32_t settler; /* the callback in whose checkpoint a reaction's promise was settled */
    uint32_t peer;    /* of a socket's schedule: a text */
  };
  uint32_t request;    /* its number in the track, or 0 */
  uint32_t kind, name; /* as in a record */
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
  bool goes_on : 1;  /* of output: more is written to its stream */
} item;

/* Its four shares add up to the time from its first item to `end`. */
typedef struct request {
  const item *first;
  rondo_time end;
  rondo_time running, io, timers, loop;
  rondo_time queued; /* before it began: since poll had found it */
  uint16_t status;   /* 0 if it was not answered */
  bool is_over;
} request;

typedef struct track {
  const recording *recording;
  item *items; /* in the order in which they began; the first is none */
  size_t count;
  rondo_time end;
  request *requests;
  size_t request_count;
} track;

/* `ended` is when the process ended, or 0 if that is not known. */
track track_read(const recording *from, rondo_time ended);
void track_free(track *track);

#endif
