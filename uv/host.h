/* The libuv that the program came with. The layer calls it only through these. */
#ifndef UV_LAYER_HOST_H
#define UV_LAYER_HOST_H

#include <stddef.h>

/* Its uv_version(): 0x012c02 for 1.44.2. */
unsigned host_version(void);

/* Called before each loop is made. Ends the process, with the reason, if the layer and this libuv
 * cannot work together. */
void host_check(void);

/* Called by uv_signal_init, the first of the layer's functions that the host's own uv_loop_init
 * reaches. Ends the process, with the reason, if the layer has made no loop. */
void host_check_not_bypassed(void);

typedef struct host_allocator {
  void *(*allocate)(size_t size);
  void *(*reallocate)(void *memory, size_t size);
  void *(*allocate_zeroed)(size_t count, size_t size);
  void (*release)(void *memory);
} host_allocator;

/* Calls its own uv_replace_allocator, for the helpers that it keeps: 0 or a negative errno. */
int host_share_allocator(const host_allocator *allocator);

/* The allocator of uv_replace_allocator. */
void *host_malloc(size_t size);
void *host_calloc(size_t count, size_t size);
void host_free(void *memory);
char *host_strdup(const char *text);

#endif
