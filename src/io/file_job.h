/* What a loop keeps for its file operations. */
#ifndef IO_FILE_JOB_H
#define IO_FILE_JOB_H

#include "base/slab.h"
#include "loop/loop.h"

typedef struct file_service {
  slab requests;        /* file.c's */
  size_t budget;        /* the bytes that may still be read inline */
  uint64_t budget_turn; /* the turn that the budget is for */
} file_service;

/* NULL if there is no memory. */
file_service *file_service_of(rondo_loop *loop);

#endif
