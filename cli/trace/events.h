/* Turns a track into the trace's events. */
#ifndef CLI_TRACE_EVENTS_H
#define CLI_TRACE_EVENTS_H

#include "sink.h"
#include "texts.h"
#include "track.h"

typedef struct event_maker {
  sink *sinks;
  texts texts;
  rondo_time zero;
  uint32_t callbacks, schedules; /* the last ids that were given */
  int pid, tid;
  track track;
} event_maker;

/* Sends the events of maker->track, whose texts must be loaded. */
void events_send(event_maker *maker);

#endif
