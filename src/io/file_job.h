/* What a loop keeps for its file operations. */
#ifndef IO_FILE_JOB_H
#define IO_FILE_JOB_H

#include "base/slab.h"
#include "io/file_inline.h"
#include "loop/loop.h"

typedef struct file_service {
  slab requests; /* file.c's */
  file_inline_state inlining;
  uint64_t budget_turn; /* the turn that its budget is for */
  /* Operations in the pool that no inline one may overtake. Descriptors may share a slot. */
  uint32_t creating_opens;
  uint32_t pooled_by_fd[FILE_FD_SLOTS];
} file_service;

/* NULL if there is no memory. */
file_service *file_service_of(rondo_loop *loop);

#endif
