/* What the parts of uv_udp_t share. */
#ifndef UV_LAYER_UDP_H
#define UV_LAYER_UDP_H

#include "handle.h"

enum { UDP_CONNECTED = LAYER_OWN_FLAG, UDP_BATCHES = LAYER_OWN_FLAG << 1 };

/* Gives a handle that has no socket yet one of `family`, bound to any address and a free port.
 * `flags` are rondo_udp_flags. */
int layer_udp_ensure_socket(uv_udp_t *handle, int family, unsigned flags);

#endif
