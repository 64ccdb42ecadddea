/* What TCP, pipe and terminal handles share. */
#ifndef UV_LAYER_STREAM_H
#define UV_LAYER_STREAM_H

#include "handle.h"

enum { STREAM_READING = LAYER_OWN_FLAG, STREAM_OWN_FLAG = LAYER_OWN_FLAG << 1 };

/* `type` is UV_TCP, UV_NAMED_PIPE or UV_TTY. */
int layer_stream_init(uv_loop_t *loop, uv_stream_t *stream, uv_handle_type type);

/* As rondo_stream_open. It also keeps io_watcher.fd valid, applies the options that were set before
 * there was a socket, and sees that descriptors 0 to 2 are never closed. */
int layer_stream_open(uv_stream_t *stream, int fd, unsigned flags);

/* Connects the stream's socket or, if `error` is not 0, reports that in the pending phase. */
int layer_stream_connect(uv_connect_t *request, uv_stream_t *stream, const struct sockaddr *address,
                         socklen_t length, int error, uv_connect_cb callback);

/* uv_listen and layer_stream_open call these. Each gives 0 if the handle may go on. */
int layer_tcp_before_listen(uv_tcp_t *tcp);
int layer_pipe_before_listen(uv_pipe_t *pipe);
int layer_tcp_opened(uv_tcp_t *tcp);

#endif
