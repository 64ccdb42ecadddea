/* What I/O tells a schedule, and asks it. src/schedule fills the table in. */
#ifndef IO_SCHEDULE_HOOKS_H
#define IO_SCHEDULE_HOOKS_H

#include <rondo/file_op.h>
#include <rondo/process.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "loop/task.h"

typedef struct io_hook_table {
  /* How many of `room` bytes a stream may read now. */
  size_t (*read_size)(rondo_loop *loop, int fd, size_t room);
  void (*after_connect)(rondo_loop *loop, int fd);
  /* Gives the size of the pieces if the schedule will send them, or else 0. */
  size_t (*take_write)(rondo_loop *loop, int fd, const struct iovec *pieces, size_t count);
  void (*after_write)(rondo_loop *loop, int fd);
  /* Before a stream is shut down or closed. */
  void (*before_end)(rondo_loop *loop, int fd, bool closes);

  /* The next job that the loop starts will do this. */
  void (*describe_job)(rondo_loop *loop, const rondo_file_op *op);
  /* Around each file operation, on whichever thread runs it. */
  void (*before_file)(const rondo_file_op *op);
  void (*after_file)(const rondo_file_op *op, int64_t result);
  /* Within one, where it is half done. */
  void (*between_steps)(void);

  /* Another environment for a child, for the caller to free(3); or NULL. */
  char **(*environment)(const rondo_spawn_options *options);
  /* A child has started. It is not collected while the schedule holds its exit; poll runs `collect`
   * once that is released. */
  void (*after_spawn)(rondo_loop *loop, pid_t pid, task *collect);
  bool (*holds_exit)(rondo_loop *loop, pid_t pid);
  int (*kill)(int pid, int signal);
} io_hook_table;

/* NULL unless the process is under a schedule. */
extern const io_hook_table *io_hooks;

#endif
