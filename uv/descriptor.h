/* Questions about a bare descriptor that several types of handle ask. */
#ifndef UV_LAYER_DESCRIPTOR_H
#define UV_LAYER_DESCRIPTOR_H

#include "abi.h"

/* The type of handle that suits it, as uv_guess_handle says. */
uv_handle_type layer_descriptor_type(int fd);

/* RONDO_STREAM_READABLE and _WRITABLE as its access mode allows them, or a negative errno. */
int layer_descriptor_access(int fd);

#endif
