/* A file operation as a value, to run at once on the calling thread. Each
 * action is that of the function with the same name in <rondo/file.h>. */
#ifndef RONDO_FILE_OP_H
#define RONDO_FILE_OP_H

#include <rondo/file.h>

/* With the fields that each one reads. "target" is `path` or, if that is NULL, `fd`. Later releases
 * add values at the end. */
typedef enum rondo_file_action {
  RONDO_FILE_READ_ALL = 1, /* path; makes the contents */
  RONDO_FILE_OPEN,         /* path, flags, mode */
  RONDO_FILE_CLOSE,        /* fd */
  RONDO_FILE_READ,         /* fd, pieces, count, offset */
  RONDO_FILE_WRITE,        /* fd, pieces, count, offset */
  RONDO_FILE_TRUNCATE,     /* fd, offset */
  RONDO_FILE_SYNC,         /* fd, flags */
  RONDO_FILE_SEND,         /* fd, offset, count, to_fd */
  RONDO_FILE_COPY,         /* path, to, flags */
  RONDO_FILE_STAT,         /* target, flags; fills the rondo_stat at `out` */
  RONDO_FILE_STATFS,       /* path; fills the struct statfs at `out` */
  RONDO_FILE_ACCESS,       /* path, mode */
  RONDO_FILE_CHMOD,        /* target, mode */
  RONDO_FILE_CHOWN,        /* target, flags, uid, gid */
  RONDO_FILE_UTIMES,       /* target, flags, times */
  RONDO_FILE_UNLINK,       /* path */
  RONDO_FILE_RENAME,       /* path, to */
  RONDO_FILE_LINK,         /* path, to */
  RONDO_FILE_SYMLINK,      /* path, to */
  RONDO_FILE_READLINK,     /* path; makes a path */
  RONDO_FILE_REALPATH,     /* path; makes a path */
  RONDO_FILE_MKSTEMP,      /* path; makes a path, even if it fails */
  RONDO_FILE_MKDTEMP,      /* path; likewise */
  RONDO_FILE_MKDIR,        /* path, mode */
  RONDO_FILE_RMDIR,        /* path */
  RONDO_FILE_SCANDIR,      /* path; makes an array of rondo_dir_entry, unless there are none */
  RONDO_FILE_OPENDIR,      /* path; sets `dir` */
  RONDO_FILE_READDIR,      /* dir, count; makes entries, as RONDO_FILE_SCANDIR does */
  RONDO_FILE_CLOSEDIR,     /* dir */
} rondo_file_action;

/* Zero the fields that are not set. The layout is fixed: later actions will use the same fields. */
typedef struct rondo_file_op {
  rondo_file_action action;
  int fd;
  int flags;
  mode_t mode;
  const char *path;
  union {
    const char *to;
    const struct iovec *pieces;
    DIR *dir;
    int to_fd;
  };
  union {
    __extension__ struct {
      int64_t offset;
      size_t count;
    };
    __extension__ struct {
      uid_t uid;
      gid_t gid;
    };
    struct timespec times[2]; /* accessed, modified */
  };
  void *out;           /* what an action fills; or what it made, which is the caller's to free(3) */
  int64_t internal[2]; /* the loop's */
} rondo_file_op;

/* The synchronous form: does the operation on this thread, and gives its result. Any thread may
 * call this. */
RONDO_API int64_t rondo_file_run(rondo_file_op *op);

#endif
