/* Copying the API's structs that start with their size. The caller may have been built for an older
 * or a newer release, so its struct may be shorter or longer than ours. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <errno.h>
#include <string.h>

/* Copies the caller's struct, which may be NULL, into ours; fields that it lacks are zero. -EINVAL
 * if its size was not set, -E2BIG if it sets a field that we do not know. */
static inline int options_read(void *ours, size_t our_size, const void *theirs) {
  memset(ours, 0, our_size);
  if (!theirs) return 0;
  size_t size = *(const size_t *)theirs;
  if (size < sizeof size) return -EINVAL;
  for (size_t at = our_size; at < size; at++)
    if (((const char *)theirs)[at]) return -E2BIG;
  memcpy(ours, theirs, size < our_size ? size : our_size);
  return 0;
}

/* Fills as much of the caller's struct as both sides know, and leaves its size alone. */
static inline int options_write(void *theirs, const void *ours, size_t our_size) {
  size_t size = theirs ? *(const size_t *)theirs : 0;
  if (size < sizeof size) return -EINVAL;
  memcpy(theirs, ours, size < our_size ? size : our_size);
  *(size_t *)theirs = size;
  return 0;
}

#endif
