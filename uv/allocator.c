/* uv_replace_allocator, which the layer and the host's helpers must both obey: one may free what
 * the other allocated. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "abi.h"
#include "host.h"

static host_allocator allocator = {malloc, realloc, calloc, free};

int uv_replace_allocator(uv_malloc_func malloc_func, uv_realloc_func realloc_func,
                         uv_calloc_func calloc_func, uv_free_func free_func) {
  if (!malloc_func || !realloc_func || !calloc_func || !free_func) return UV_EINVAL;
  host_allocator replacement = {malloc_func, realloc_func, calloc_func, free_func};
  int error = host_share_allocator(&replacement);
  if (!error) allocator = replacement;
  return error;
}

/* As in libuv, a program's allocator is never asked for 0 bytes, and freeing keeps errno. */

void *host_malloc(size_t size) { return size ? allocator.allocate(size) : NULL; }

void *host_calloc(size_t count, size_t size) { return allocator.allocate_zeroed(count, size); }

void host_free(void *memory) {
  int saved = errno;
  allocator.release(memory);
  errno = saved;
}

char *host_strdup(const char *text) {
  size_t size = strlen(text) + 1;
  char *copy = host_malloc(size);
  return copy ? memcpy(copy, text, size) : NULL;
}
