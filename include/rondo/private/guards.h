/* What the agent and the libuv layer tell the guards, beyond the public API. */
#ifndef RONDO_PRIVATE_GUARDS_H
#define RONDO_PRIVATE_GUARDS_H

#include <rondo/private/tools.h>

/* Writes a guard's report to stderr: `words` after the name of the process or, under RONDO_JSON,
 * one line with `fields`, which are the members of a JSON object. */
RONDO_PRIVATE int rondo_report(rondo_loop *loop, const char *guard, const char *words,
                               const char *fields);

typedef enum rondo_collection {
  RONDO_COLLECTION_YOUNG,
  RONDO_COLLECTION_FULL,
  RONDO_COLLECTION_FORCED, /* a full one that the program has called for: the engine is sampled */
} rondo_collection;

/* Around each pause of the engine's garbage collector, on the loop's thread. */
RONDO_PRIVATE void rondo_collection_begin(rondo_loop *loop, rondo_collection kind);
RONDO_PRIVATE void rondo_collection_end(rondo_loop *loop);

/* Around a call that may block the engine of this thread, if it has one, and within which the
 * engine can be sampled. After a long call it is. The second takes what the first gave. */
RONDO_PRIVATE rondo_time rondo_blocking_call_begin(void);
RONDO_PRIVATE void rondo_blocking_call_end(rondo_time began);

/* Adds an error that nothing has caught to the loop's flight recorder, if it has one. */
RONDO_PRIVATE void rondo_recorder_error(rondo_loop *loop, const char *name, const char *text);

/* Says that a thread is ending for such an error. Its exit waits for the recording. */
RONDO_PRIVATE void rondo_recorder_crash(void);

#endif
