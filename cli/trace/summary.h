/* What the terminal view says at the end of a track: time by phase, the slowest callbacks and
 * requests, the loop's delay, garbage collections, and how the track ended. */
#ifndef CLI_TRACE_SUMMARY_H
#define CLI_TRACE_SUMMARY_H

#include <jansson.h>
#include <rondo.h>

#include "screen.h"

enum { SLOWEST_COUNT = 3 };

typedef struct slow_callback {
  double duration;
  size_t row; /* 0 if it was folded */
  double request;
  char name[128], place[256], request_name[128];
} slow_callback;

/* Zero is an empty one. */
typedef struct summary {
  size_t shown, folded;
  double turns;
  double by_phase[RONDO_PHASE_CLOSE + 1], waiting;
  slow_callback slowest[SLOWEST_COUNT];
  size_t polls;
  double last_look; /* when poll last looked for I/O */
  double longest_delay, total_delay;
  double end;
  size_t collections;
  double collecting, longest_collection;
  size_t requests;
  json_t *open_requests; /* their first events, by id */
  struct {
    json_t *event;
    size_t row;
  } slowest_requests[SLOWEST_COUNT];
  json_t *exit;
} summary;

/* `row` is the number in the view of the callback, or of a request's first; 0 if it is folded. */
void summary_add(summary *summary, const json_t *event, size_t row);
void summary_print(const summary *summary, const screen *screen);
void summary_clear(summary *summary);

#endif
