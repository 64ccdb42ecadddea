/* Sends a run of small writes to one TCP socket as one packet. docs/batching.md has the rules.
 */
#ifndef IO_STREAM_BATCH_H
#define IO_STREAM_BATCH_H

#include <rondo/types.h>
#include <stdbool.h>

struct stream;

typedef enum batching {
  BATCHING_OFF,
  BATCHING_ON,
  BATCHING_NEVER, /* somebody else may have the descriptor */
} batching;

/* A loop's burst: the writes that it has just made to one stream, with nothing else sent between
 * them. Zeroed, it is ready for use. */
typedef struct write_batch {
  struct stream *stream; /* NULL while there is no burst */
  rondo_time last_write;
  unsigned writes;
  rondo_time period_end; /* 0 while no period has begun */
  unsigned saved;        /* the packets that a cork saves in this period, or would */
  unsigned saved_lately; /* a decaying sum of that over the earlier periods */
  struct cork *cork;     /* made when it is first needed */
  bool has_no_cork;      /* that has failed */
} write_batch;

/* Before each system call that writes to, or reads from, any stream. */
void batch_before_write(struct stream *stream, size_t size);
void batch_before_read(struct stream *stream);

void batch_destroy(write_batch *batch);

#endif
