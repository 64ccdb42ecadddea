/* What the layer keeps in every libuv handle and loop. */
#ifndef UV_LAYER_HANDLE_H
#define UV_LAYER_HANDLE_H

#include <rondo.h>

#include "abi.h"

#define OWNER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

enum layer_flags {
  LAYER_CLOSING = 1 << 0,
  LAYER_UNREFERENCED = 1 << 1,
  LAYER_OWN_FLAG = 1 << 8, /* from here up, each type of handle has its own meanings */
};

/* The handle's rondo counterpart: see layer_handle_init. A timer has none. */
static inline rondo_handle *inner(const void *handle) {
  return ((const uv_handle_t *)handle)->u.reserved[1];
}

/* The layer_flags. libuv's own `flags` field lies within a timer's storage. */
#define FLAGS(handle) ((handle)->u.fd)

static inline rondo_loop *inner_loop(const uv_loop_t *loop) { return loop->internal_fields; }

/* Says which of the program's functions the running callback is about to call. */
#define NAME_CALLBACK(owner, fn) \
  rondo_name_callback(inner_loop((owner)->loop), (void (*)(void))(fn))

/* Sets the public fields but `data`, and lists the handle for uv_walk. uv_ref, uv_unref,
 * uv_is_active, uv_fileno and uv_close then act on `counterpart`. */
void layer_handle_init(uv_loop_t *loop, void *handle, uv_handle_type type,
                       rondo_handle *counterpart);

/* uv_close calls these before it closes the counterpart, for what only the layer holds. */
void layer_stream_closing(uv_stream_t *stream);
void layer_pipe_closing(uv_pipe_t *pipe);
void layer_udp_closing(uv_udp_t *udp);

/* uv_cancel of a write. */
int layer_write_cancel(uv_write_t *request);

#endif
