/* A trace flows from a source, the recordings or a saved file, to the views, one event at a time.
 * docs/tracing.md defines the events. */
#ifndef CLI_TRACE_SINK_H
#define CLI_TRACE_SINK_H

#include <jansson.h>

enum { TRACE_FORMAT = 1 };

typedef struct sink {
  void (*event)(struct sink *self, const json_t *event);
  /* `about` is the trace's "rondo" object. Frees the sink. Gives 0, or an exit code after saying
   * why. */
  int (*finish)(struct sink *self, const json_t *about);
  struct sink *next;
} sink;

static inline void sinks_event(sink *first, const json_t *event) {
  for (sink *each = first; each; each = each->next) each->event(each, event);
}

static inline int sinks_finish(sink *first, const json_t *about) {
  int status = 0;
  for (sink *each = first, *next = NULL; each; each = next) {
    next = each->next;
    int result = each->finish(each, about);
    if (result) status = result;
  }
  return status;
}

#endif
