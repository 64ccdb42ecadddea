/* A trail is what a token keeps of its run: checksums of the keys of the first 1, 2, 4... choices,
 * and of all. With it a replay can tell between which two choices it left that run. */
#ifndef SEARCH_TRAIL_H
#define SEARCH_TRAIL_H

#include <rondo/schedule.h>

/* How many checksums a run of so many choices has. */
static inline unsigned trail_size(uint32_t length) {
  unsigned size = length ? 1 : 0;
  while (size && size < RONDO_TRAIL_SIZE && UINT32_C(1) << (size - 1) < length) size++;
  return size;
}

#endif
