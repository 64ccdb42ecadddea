/* What each file action needs and does. The table is in file_action.c. */
#ifndef IO_FILE_ACTION_H
#define IO_FILE_ACTION_H

#include <errno.h>
#include <rondo/file_op.h>
#include <sys/stat.h>

enum file_traits {
  NEEDS_PATH = 1 << 0,
  NEEDS_TO = 1 << 1,
  NEEDS_PIECES = 1 << 2,
  NEEDS_DIR = 1 << 3,
  NEEDS_OUT = 1 << 4,
  TAKES_PATH = 1 << 5, /* or else a descriptor */
  CHANGES_FILES = 1 << 6,
  NOT_RESTARTED = 1 << 7, /* -EINTR is a result */
};

typedef struct file_action {
  int64_t (*run)(rondo_file_op *op); /* may block */
  unsigned traits;
  int flags; /* those that it knows */
} file_action;

/* NULL if `op` lacks something that its action needs, or has an unknown action or flag. */
const file_action *file_action_of(const rondo_file_op *op);

/* Whether a valid operation may change a file or a directory. */
bool file_op_changes(const rondo_file_op *op);

/* A system call's return value as a result. */
static inline int64_t file_result(int64_t value) { return value < 0 ? -errno : value; }

enum { FILE_STAT_FIELDS = STATX_BASIC_STATS | STATX_BTIME };
void file_stat_from(rondo_stat *stat, const struct statx *source);

#endif
