/* The libuv that the program came with. The layer calls it only through these. */
#ifndef UV_LAYER_HOST_H
#define UV_LAYER_HOST_H

#include <stdbool.h>
#include <stddef.h>

/* Its uv_version(): 0x012c02 for 1.44.2. */
unsigned host_version(void);

/* Asked before a loop is made: whether the layer is to serve this process. If not, the reason has
 * been given, and the caller passes its own call on with HOSTS_OWN; later calls go straight to the
 * host. `caller` is the return address, and `from_loop_init` says that the function is one that
 * only libuv's own uv_loop_init would call before there is a loop. */
bool host_is_attached(const void *caller, bool from_loop_init);

/* Where the exported functions lead: see entry.c. */
extern void (*layer_targets[])(void);
#define HOSTS_OWN(function) ((__typeof__(&(function)))layer_targets[INDEX_OF_##function])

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
