/* Sends a run of small writes to one TCP socket as one packet. docs/architecture.md has the rules.
 */
#ifndef IO_STREAM_BATCH_H
#define IO_STREAM_BATCH_H

#include <rondo/types.h>
#include <stdbool.h>

struct stream;

/* What a stream may do, and has done. */
typedef enum batching {
  BATCHING_OFF,
  BATCHING_NEVER, /* somebody else may have the descriptor */
  BATCHING_ON,    /* from the fourth write of a burst */
  BATCHING_EAGER, /* from the second, because its last burst was long */
} batching;

/* A loop's burst: the writes that it has just made to one stream, with nothing else sent between
 * them. Zeroed, it is ready for use. */
typedef struct write_batch {
  struct stream *stream; /* NULL while there is no burst */
  rondo_time last_write;
  unsigned writes;
  struct cork *cork; /* made for the first long burst */
  bool has_no_cork;  /* that has failed */
} write_batch;

/* Before each system call that writes to, or reads from, any stream. */
void batch_before_write(struct stream *stream, size_t size);
void batch_before_read(struct stream *stream);

void batch_destroy(write_batch *batch);

#endif
