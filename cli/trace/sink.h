/* A trace flows from a source, the recordings or a saved file, to the views, one event at a time.
 * docs/tracing.md defines the events. */
#ifndef CLI_TRACE_SINK_H
#define CLI_TRACE_SINK_H

#include <jansson.h>
#include <stdbool.h>

enum { TRACE_FORMAT = 1 };

/* Events that most views ignore, and that take most of the time to make. */
enum { NEEDS_PHASES = 1 << 0, NEEDS_FLOWS = 1 << 1 };

typedef struct sink {
  void (*event)(struct sink *self, const json_t *event);
  /* `about` is the trace's "rondo" object. Frees the sink. Gives 0, or an exit code after saying
   * why. */
  int (*finish)(struct sink *self, const json_t *about);
  unsigned needs; /* It may get the others too. */
  struct sink *next;
} sink;

static inline bool sinks_need(const sink *first, unsigned events) {
  for (const sink *each = first; each; each = each->next)
    if (each->needs & events) return true;
  return false;
}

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
