/* The source of an old trace: its JSON file, which is read an event at a time. */
#ifndef CLI_TRACE_SAVED_H
#define CLI_TRACE_SAVED_H

#include "../mapped_file.h"
#include "sink.h"

typedef struct saved_trace {
  mapped_file file;
  json_t *about;
} saved_trace;

/* Checks the whole file. Gives 0, or an exit code after saying why. */
int saved_open(saved_trace *saved, const char *path);
void saved_close(saved_trace *saved);

/* Sends the trace, and finishes the sinks. Gives 0, or an exit code after saying why. */
int saved_send(const saved_trace *saved, sink *sinks);

#endif
