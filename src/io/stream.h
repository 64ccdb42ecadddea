/* A stream's state, which its reading, writing and listening parts share. */
#ifndef IO_STREAM_H
#define IO_STREAM_H

#include <rondo/stream.h>

#include "io/stream_batch.h"
#include "loop/handle.h"
#include "loop/watcher.h"

/* A connect or a shutdown that owes its callback. */
typedef struct stream_step {
  rondo_status_fn done;
  void *context;
  origin from;
  int error; /* what the kernel answered at once */
} stream_step;

typedef struct stream_reader {
  rondo_read_fn fn;
  rondo_buffer_fn supply; /* NULL to use the loop's buffer */
  void *context;
} stream_reader;

typedef struct stream_listener {
  union {
    rondo_accept_fn with_fd;
    rondo_connection_fn with_handle;
  };
  void *context;
  rondo_id rest;            /* the timer that ends a rest after a failure, or 0 */
  uint32_t last_turn;       /* in which it was last ready */
  uint8_t busy_turns;       /* how many in a row that makes */
  uint8_t connection_flags; /* the rondo_stream_flags of a new handle; 0 to give descriptors */
  bool paused;
} stream_listener;

typedef struct stream {
  rondo_handle handle;
  watcher watcher;
  task pending;
  union {
    stream_reader reader;
    stream_listener listener;
  };
  /* One list: the writes that have ended and owe their callback, then those from `unwritten` on. */
  rondo_write_op *first, *last, *unwritten;
  size_t *queued, own_queued;
  stream_step *connect, *shutdown;
  struct received_fds *received;
  uint8_t flags; /* rondo_stream_flags */
  bool reading, listening, not_socket;
  /* stream_batch.c's */
  uint8_t batching;
  bool cork_checked;
  uint16_t mark;
} stream;

/* What the streams of one loop share. */
typedef struct stream_service {
  slab steps, writes;
  char *buffer; /* to read into */
  int spare_fd; /* given up when descriptors run out, to turn clients away */
  write_batch batch;
} stream_service;

static inline stream_service *stream_service_of(const stream *stream) {
  return stream->handle.loop->services[SERVICE_STREAMS].state;
}

static inline bool is_stream(const rondo_handle *handle) {
  return handle && handle->type->kind >= RONDO_KIND_TCP &&
         handle->type->kind <= RONDO_KIND_TERMINAL;
}

static inline int stream_check(const rondo_handle *handle) {
  return is_stream(handle) ? handle_check_any(handle) : -EINVAL;
}

/* Has the watcher wait for what the stream's state calls for. It fails only if the watcher is not
 * attached; stream_attach sees to that beforehand. */
int stream_update(stream *stream);
int stream_attach(stream *stream);

/* stream_read.c */
void stream_read(stream *stream, unsigned events);
void stream_drop_received(stream *stream);

/* stream_write.c */
size_t stream_write_size(void);
void stream_write_queue(stream *stream);
void stream_cancel_writes(stream *stream);
void stream_report_writes(stream *stream);

/* listener.c */
void listener_accept(stream *stream);

#endif
