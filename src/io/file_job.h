/* What a loop keeps for its file operations. */
#ifndef IO_FILE_JOB_H
#define IO_FILE_JOB_H

#include "base/slab.h"
#include "loop/loop.h"

enum { FILE_FD_SLOTS = 256 };

typedef struct file_service {
  slab requests; /* file.c's */
  uint64_t budget_turn;
  size_t budget; /* the bytes that may still be read inline in that turn */
  /* Operations in the pool that no inline one may overtake. Descriptors may share a slot. */
  uint32_t creating_opens;
  uint32_t pooled_by_fd[FILE_FD_SLOTS];
} file_service;

/* NULL if there is no memory. */
file_service *file_service_of(rondo_loop *loop);

#endif
