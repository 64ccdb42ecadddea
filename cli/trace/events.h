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
  uint32_t earlier_requests;     /* how many the tracks before this one have */
  /* For stdout and stderr, the start of a character whose rest is in the next write. */
  struct {
    char bytes[3];
    size_t size;
  } held[2];
  int pid, tid;
  track track;
} event_maker;

/* Sends the events of maker->track, whose texts must be loaded. */
void events_send(event_maker *maker);

/* Says how the track ended. Takes over `exit`. */
void events_send_exit(const event_maker *maker, json_t *exit);

#endif
