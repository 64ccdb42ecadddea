/* Files and directories.
 *
 * Each function starts an operation and gives its id, for rondo_cancel. Paths are copied. The
 * callback runs in poll, with the result or the error of the system call that the function is named
 * for, or with -ECANCELED. It may be NULL, except where it receives something to close or free.
 *
 * An operation that cannot block runs inline, within the call; all others run in the pool, several
 * at a time and in no fixed order. docs/files.md has the rules. <rondo/file_op.h> has the same
 * operations without a loop, and in the caller's storage. */
#ifndef RONDO_FILE_H
#define RONDO_FILE_H

#include <dirent.h>
#include <rondo/types.h>
#include <sys/statfs.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <time.h>

/* In place of an offset: use the descriptor's own position, and move it. */
#define RONDO_FILE_POSITION ((int64_t)-1)

enum rondo_file_flags {
  RONDO_FILE_NO_FOLLOW = 1 << 0,  /* stat, chown, utimes: mean a symbolic link, not its target */
  RONDO_FILE_DATA_ONLY = 1 << 1,  /* sync: as fdatasync(2) */
  RONDO_FILE_EXCLUSIVE = 1 << 2,  /* copy: -EEXIST if the destination exists */
  RONDO_FILE_CLONE = 1 << 3,      /* copy: share the source's blocks if the file system can */
  RONDO_FILE_MUST_CLONE = 1 << 4, /* copy: likewise, and fail if it cannot */
  RONDO_FILE_MODE_ONLY = 1 << 5,  /* copy: take neither the source's owner nor its times */
};

/* The fields of stat(2). `created` is zero where the file system does not record it, and the same
 * as `changed` where the process may not use statx(2). */
typedef struct rondo_stat {
  uint64_t device, mode, links, uid, gid, special_device, inode, size, block_size, blocks;
  uint64_t reserved[2];
  struct timespec accessed, modified, changed, created;
} rondo_stat;

typedef struct rondo_dir_entry {
  const char *name;
  unsigned type; /* DT_REG, DT_DIR and so on; some file systems give DT_UNKNOWN */
} rondo_dir_entry;

/* `result` is a descriptor, a count of bytes or 0; or a negative errno. */
typedef void (*rondo_file_fn)(void *context, int64_t result);

/* What these four point to is NULL after an error, and is good only until they return. */
typedef void (*rondo_stat_fn)(void *context, int status, const rondo_stat *stat);
typedef void (*rondo_statfs_fn)(void *context, int status, const struct statfs *stat);
typedef void (*rondo_path_fn)(void *context, int result, const char *path);
typedef void (*rondo_entries_fn)(void *context, int count, const rondo_dir_entry *entries);

/* `data` has `size` bytes and then a zero byte, and is the callback's to free(3). It is NULL if
 * `size` is a negative errno. */
typedef void (*rondo_contents_fn)(void *context, int64_t size, char *data);

/* `dir` is NULL after an error, and else the callback's to close. */
typedef void (*rondo_dir_fn)(void *context, int status, DIR *dir);

/* Contents */

/* Reads a whole file, up to its end whatever size it claims to have. */
RONDO_API rondo_id rondo_file_read_all(rondo_loop *loop, const char *path, rondo_contents_fn fn,
                                       void *context);

/* `flags` and `mode` are those of open(2). The descriptor is closed on exec. */
RONDO_API rondo_id rondo_file_open(rondo_loop *loop, const char *path, int flags, mode_t mode,
                                   rondo_file_fn fn, void *context);

/* When `fn` runs, the loop holds no reference to the file. A close that was cancelled leaves the
 * descriptor open. */
RONDO_API rondo_id rondo_file_close(rondo_loop *loop, int fd, rondo_file_fn fn, void *context);

/* A read of a regular file is short only at its end. A write goes on until all is written; if an
 * error stops it after some bytes, the result is their count. The bytes are the loop's until `fn`
 * runs. An array of pieces is copied; a read fills at most IOV_MAX of them. */
RONDO_API rondo_id rondo_file_read(rondo_loop *loop, int fd, void *data, size_t size,
                                   int64_t offset, rondo_file_fn fn, void *context);
RONDO_API rondo_id rondo_file_write(rondo_loop *loop, int fd, const void *data, size_t size,
                                    int64_t offset, rondo_file_fn fn, void *context);
RONDO_API rondo_id rondo_file_readv(rondo_loop *loop, int fd, const struct iovec *pieces,
                                    size_t count, int64_t offset, rondo_file_fn fn, void *context);
RONDO_API rondo_id rondo_file_writev(rondo_loop *loop, int fd, const struct iovec *pieces,
                                     size_t count, int64_t offset, rondo_file_fn fn, void *context);

RONDO_API rondo_id rondo_file_truncate(rondo_loop *loop, int fd, int64_t size, rondo_file_fn fn,
                                       void *context);
RONDO_API rondo_id rondo_file_sync(rondo_loop *loop, int fd, int flags, rondo_file_fn fn,
                                   void *context);

/* Sends `size` bytes from `offset` in `fd`, or as many as there are, to a file, a pipe or a socket,
 * and gives their count. The position of `fd` does not move. */
RONDO_API rondo_id rondo_file_send(rondo_loop *loop, int fd, int64_t offset, size_t size, int to_fd,
                                   rondo_file_fn fn, void *context);

/* Copies a file's bytes, its mode and, if the process may, its owner. If that fails part of the
 * way, the destination is removed. Copying a file onto itself does nothing. */
RONDO_API rondo_id rondo_file_copy(rondo_loop *loop, const char *path, const char *to, int flags,
                                   rondo_file_fn fn, void *context);

/* Attributes */

RONDO_API rondo_id rondo_file_stat(rondo_loop *loop, const char *path, int flags, rondo_stat_fn fn,
                                   void *context);
RONDO_API rondo_id rondo_file_fstat(rondo_loop *loop, int fd, rondo_stat_fn fn, void *context);
RONDO_API rondo_id rondo_file_statfs(rondo_loop *loop, const char *path, rondo_statfs_fn fn,
                                     void *context);

/* `rights` is F_OK, or any of R_OK, W_OK and X_OK. */
RONDO_API rondo_id rondo_file_access(rondo_loop *loop, const char *path, int rights,
                                     rondo_file_fn fn, void *context);

RONDO_API rondo_id rondo_file_chmod(rondo_loop *loop, const char *path, mode_t mode,
                                    rondo_file_fn fn, void *context);
RONDO_API rondo_id rondo_file_fchmod(rondo_loop *loop, int fd, mode_t mode, rondo_file_fn fn,
                                     void *context);
RONDO_API rondo_id rondo_file_chown(rondo_loop *loop, const char *path, uid_t uid, gid_t gid,
                                    int flags, rondo_file_fn fn, void *context);
RONDO_API rondo_id rondo_file_fchown(rondo_loop *loop, int fd, uid_t uid, gid_t gid,
                                     rondo_file_fn fn, void *context);

/* A time's tv_nsec may be UTIME_NOW or UTIME_OMIT. */
RONDO_API rondo_id rondo_file_utimes(rondo_loop *loop, const char *path, struct timespec accessed,
                                     struct timespec modified, int flags, rondo_file_fn fn,
                                     void *context);
RONDO_API rondo_id rondo_file_futimes(rondo_loop *loop, int fd, struct timespec accessed,
                                      struct timespec modified, rondo_file_fn fn, void *context);

/* Names */

RONDO_API rondo_id rondo_file_unlink(rondo_loop *loop, const char *path, rondo_file_fn fn,
                                     void *context);
RONDO_API rondo_id rondo_file_rename(rondo_loop *loop, const char *path, const char *to,
                                     rondo_file_fn fn, void *context);

/* `to` is the new link. */
RONDO_API rondo_id rondo_file_link(rondo_loop *loop, const char *path, const char *to,
                                   rondo_file_fn fn, void *context);
RONDO_API rondo_id rondo_file_symlink(rondo_loop *loop, const char *path, const char *to,
                                      rondo_file_fn fn, void *context);

RONDO_API rondo_id rondo_file_readlink(rondo_loop *loop, const char *path, rondo_path_fn fn,
                                       void *context);
RONDO_API rondo_id rondo_file_realpath(rondo_loop *loop, const char *path, rondo_path_fn fn,
                                       void *context);

/* `pattern` ends in XXXXXX, and `fn` gets the path that was made from it. The result of
 * rondo_file_mkstemp is the new file's descriptor. */
RONDO_API rondo_id rondo_file_mkstemp(rondo_loop *loop, const char *pattern, rondo_path_fn fn,
                                      void *context);
RONDO_API rondo_id rondo_file_mkdtemp(rondo_loop *loop, const char *pattern, rondo_path_fn fn,
                                      void *context);

/* Directories. Their entries never include "." and "..". */

RONDO_API rondo_id rondo_file_mkdir(rondo_loop *loop, const char *path, mode_t mode,
                                    rondo_file_fn fn, void *context);
RONDO_API rondo_id rondo_file_rmdir(rondo_loop *loop, const char *path, rondo_file_fn fn,
                                    void *context);

/* Gives all entries, sorted by the bytes of their names. */
RONDO_API rondo_id rondo_file_scandir(rondo_loop *loop, const char *path, rondo_entries_fn fn,
                                      void *context);

/* For a directory too large to hold: each read gives up to `limit` entries, and none at the end.
 * Start one operation on `dir` at a time. */
RONDO_API rondo_id rondo_file_opendir(rondo_loop *loop, const char *path, rondo_dir_fn fn,
                                      void *context);
RONDO_API rondo_id rondo_file_readdir(rondo_loop *loop, DIR *dir, size_t limit, rondo_entries_fn fn,
                                      void *context);
RONDO_API rondo_id rondo_file_closedir(rondo_loop *loop, DIR *dir, rondo_file_fn fn, void *context);

#endif
