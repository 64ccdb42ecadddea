/* What several types of handle do with a bare descriptor. */
#ifndef UV_LAYER_DESCRIPTOR_H
#define UV_LAYER_DESCRIPTOR_H

#include <stdbool.h>

#include "abi.h"

/* The type of handle that suits it, as uv_guess_handle says. */
uv_handle_type layer_descriptor_type(int fd);

/* RONDO_STREAM_READABLE and _WRITABLE as its access mode allows them, or a negative errno. */
int layer_descriptor_access(int fd);

/* Each gives 0 or a negative errno. */
int layer_set_nonblocking(int fd, bool on);
int layer_set_option(int fd, int level, int name, bool on);

/* A new, non-blocking socket, or a negative errno. */
int layer_socket(int family, int type);

#endif
