#include "io/file_action.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "io/file_bytes.h"
#include "io/file_copy.h"
#include "io/file_entries.h"
#include "io/file_probe.h"
#include "io/schedule_hooks.h"
#include "pool/pool.h"

static int follow_flag(const rondo_file_op *op) {
  return op->flags & RONDO_FILE_NO_FOLLOW ? AT_SYMLINK_NOFOLLOW : 0;
}

static int64_t run_open(rondo_file_op *op) {
  return pool_open(op->path, op->flags | O_CLOEXEC, op->mode);
}

/* The descriptor is gone even if the call was interrupted. */
static int64_t run_close(rondo_file_op *op) {
  return close(op->fd) == 0 || errno == EINTR || errno == EINPROGRESS ? 0 : -errno;
}

static int64_t run_truncate(rondo_file_op *op) {
  return file_result(ftruncate(op->fd, op->offset));
}

static int64_t run_sync(rondo_file_op *op) {
  return file_result(op->flags & RONDO_FILE_DATA_ONLY ? fdatasync(op->fd) : fsync(op->fd));
}

static struct timespec time_from(struct statx_timestamp time) {
  return (struct timespec){time.tv_sec, time.tv_nsec};
}

void file_stat_from(rondo_stat *stat, const struct statx *source) {
  *stat = (rondo_stat){
      .device = makedev(source->stx_dev_major, source->stx_dev_minor),
      .mode = source->stx_mode,
      .links = source->stx_nlink,
      .uid = source->stx_uid,
      .gid = source->stx_gid,
      .special_device = makedev(source->stx_rdev_major, source->stx_rdev_minor),
      .inode = source->stx_ino,
      .size = source->stx_size,
      .block_size = source->stx_blksize,
      .blocks = source->stx_blocks,
      .accessed = time_from(source->stx_atime),
      .modified = time_from(source->stx_mtime),
      .changed = time_from(source->stx_ctime),
      .created = time_from(source->stx_btime),
  };
}

static int64_t stat_without_statx(rondo_file_op *op) {
  struct stat found;
  if (op->path ? fstatat(AT_FDCWD, op->path, &found, follow_flag(op)) : fstat(op->fd, &found))
    return -errno;
  *(rondo_stat *)op->out = (rondo_stat){
      .device = found.st_dev,
      .mode = found.st_mode,
      .links = found.st_nlink,
      .uid = found.st_uid,
      .gid = found.st_gid,
      .special_device = found.st_rdev,
      .inode = found.st_ino,
      .size = found.st_size,
      .block_size = found.st_blksize,
      .blocks = found.st_blocks,
      .accessed = found.st_atim,
      .modified = found.st_mtim,
      .changed = found.st_ctim,
      .created = found.st_ctim,
  };
  return 0;
}

static int64_t run_stat(rondo_file_op *op) {
  struct statx found;
  if (op->path ? statx(AT_FDCWD, op->path, follow_flag(op), FILE_STAT_FIELDS, &found)
               : statx(op->fd, "", AT_EMPTY_PATH, FILE_STAT_FIELDS, &found)) {
    /* These are how seccomp filters, old kernels and a few file systems refuse statx. */
    bool refused = errno == EPERM || errno == ENOSYS || errno == EINVAL || errno == EOPNOTSUPP;
    return refused ? stat_without_statx(op) : -errno;
  }
  file_stat_from(op->out, &found);
  return 0;
}

static int64_t run_statfs(rondo_file_op *op) { return file_result(statfs(op->path, op->out)); }

static int64_t run_access(rondo_file_op *op) {
  return file_result(access(op->path, (int)op->mode));
}

static int64_t run_chmod(rondo_file_op *op) {
  return file_result(op->path ? chmod(op->path, op->mode) : fchmod(op->fd, op->mode));
}

static int64_t run_chown(rondo_file_op *op) {
  return file_result(op->path ? fchownat(AT_FDCWD, op->path, op->uid, op->gid, follow_flag(op))
                              : fchown(op->fd, op->uid, op->gid));
}

static int64_t run_utimes(rondo_file_op *op) {
  return file_result(op->path ? utimensat(AT_FDCWD, op->path, op->times, follow_flag(op))
                              : futimens(op->fd, op->times));
}

static int64_t run_unlink(rondo_file_op *op) { return file_result(unlink(op->path)); }
static int64_t run_rename(rondo_file_op *op) { return file_result(rename(op->path, op->to)); }
static int64_t run_link(rondo_file_op *op) { return file_result(link(op->path, op->to)); }
static int64_t run_symlink(rondo_file_op *op) { return file_result(symlink(op->path, op->to)); }
static int64_t run_mkdir(rondo_file_op *op) { return file_result(mkdir(op->path, op->mode)); }
static int64_t run_rmdir(rondo_file_op *op) { return file_result(rmdir(op->path)); }

static int64_t run_readlink(rondo_file_op *op) {
  char target[PATH_MAX + 1];
  ssize_t length = readlink(op->path, target, sizeof target);
  if (length < 0) return -errno;
  if (length == sizeof target) return -ENAMETOOLONG;
  op->out = strndup(target, length);
  return op->out ? 0 : -ENOMEM;
}

static int64_t run_realpath(rondo_file_op *op) {
  op->out = realpath(op->path, NULL);
  return op->out ? 0 : -errno;
}

/* An earlier attempt may have left its own copy. */
static char *copy_pattern(rondo_file_op *op) {
  free(op->out);
  return op->out = strdup(op->path);
}

static int64_t run_mkstemp(rondo_file_op *op) {
  return copy_pattern(op) ? file_result(mkostemp(op->out, O_CLOEXEC)) : -ENOMEM;
}

static int64_t run_mkdtemp(rondo_file_op *op) {
  return copy_pattern(op) && mkdtemp(op->out) ? 0 : -errno;
}

static int64_t run_opendir(rondo_file_op *op) {
  op->dir = opendir(op->path);
  return op->dir ? 0 : -errno;
}

static int64_t run_closedir(rondo_file_op *op) {
  closedir(op->dir);
  return 0;
}

enum {
  COPY_FLAGS =
      RONDO_FILE_EXCLUSIVE | RONDO_FILE_CLONE | RONDO_FILE_MUST_CLONE | RONDO_FILE_MODE_ONLY
};

static const file_action actions[] = {
    [RONDO_FILE_READ_ALL] = {file_read_all, NEEDS_PATH, 0},
    [RONDO_FILE_OPEN] = {run_open, NEEDS_PATH, ~0},
    [RONDO_FILE_CLOSE] = {run_close, 0, 0},
    [RONDO_FILE_READ] = {file_read, NEEDS_PIECES | NOT_RESTARTED, 0},
    [RONDO_FILE_WRITE] = {file_write, NEEDS_PIECES | CHANGES_FILES, 0},
    [RONDO_FILE_TRUNCATE] = {run_truncate, CHANGES_FILES, 0},
    [RONDO_FILE_SYNC] = {run_sync, CHANGES_FILES, RONDO_FILE_DATA_ONLY},
    [RONDO_FILE_SEND] = {file_send, CHANGES_FILES, 0},
    [RONDO_FILE_COPY] = {file_copy, NEEDS_PATH | NEEDS_TO | CHANGES_FILES, COPY_FLAGS},
    [RONDO_FILE_STAT] = {run_stat, TAKES_PATH | NEEDS_OUT, RONDO_FILE_NO_FOLLOW},
    [RONDO_FILE_STATFS] = {run_statfs, NEEDS_PATH | NEEDS_OUT, 0},
    [RONDO_FILE_ACCESS] = {run_access, NEEDS_PATH, 0},
    [RONDO_FILE_CHMOD] = {run_chmod, TAKES_PATH | CHANGES_FILES, 0},
    [RONDO_FILE_CHOWN] = {run_chown, TAKES_PATH | CHANGES_FILES, RONDO_FILE_NO_FOLLOW},
    [RONDO_FILE_UTIMES] = {run_utimes, TAKES_PATH | CHANGES_FILES, RONDO_FILE_NO_FOLLOW},
    [RONDO_FILE_UNLINK] = {run_unlink, NEEDS_PATH | CHANGES_FILES, 0},
    [RONDO_FILE_RENAME] = {run_rename, NEEDS_PATH | NEEDS_TO | CHANGES_FILES, 0},
    [RONDO_FILE_LINK] = {run_link, NEEDS_PATH | NEEDS_TO | CHANGES_FILES, 0},
    [RONDO_FILE_SYMLINK] = {run_symlink, NEEDS_PATH | NEEDS_TO | CHANGES_FILES, 0},
    [RONDO_FILE_READLINK] = {run_readlink, NEEDS_PATH, 0},
    [RONDO_FILE_REALPATH] = {run_realpath, NEEDS_PATH, 0},
    [RONDO_FILE_MKSTEMP] = {run_mkstemp, NEEDS_PATH | CHANGES_FILES, 0},
    [RONDO_FILE_MKDTEMP] = {run_mkdtemp, NEEDS_PATH | CHANGES_FILES, 0},
    [RONDO_FILE_MKDIR] = {run_mkdir, NEEDS_PATH | CHANGES_FILES, 0},
    [RONDO_FILE_RMDIR] = {run_rmdir, NEEDS_PATH | CHANGES_FILES, 0},
    [RONDO_FILE_SCANDIR] = {file_scandir, NEEDS_PATH, 0},
    [RONDO_FILE_OPENDIR] = {run_opendir, NEEDS_PATH, 0},
    [RONDO_FILE_READDIR] = {file_readdir, NEEDS_DIR, 0},
    [RONDO_FILE_CLOSEDIR] = {run_closedir, NEEDS_DIR, 0},
};

const file_action *file_action_of(const rondo_file_op *op) {
  if (!op || op->action < 1 || op->action >= sizeof actions / sizeof *actions) return NULL;
  const file_action *action = &actions[op->action];
  unsigned has = (op->path ? NEEDS_PATH : 0) | (op->to ? NEEDS_TO : 0) | (op->dir ? NEEDS_DIR : 0) |
                 (op->pieces && op->count ? NEEDS_PIECES : 0) | (op->out ? NEEDS_OUT : 0);
  if (op->path && !(action->traits & (NEEDS_PATH | TAKES_PATH))) return NULL;
  unsigned needs = action->traits & ~(TAKES_PATH | CHANGES_FILES | NOT_RESTARTED);
  return needs & ~has || op->flags & ~action->flags ? NULL : action;
}

bool file_op_changes(const rondo_file_op *op) {
  if (op->action == RONDO_FILE_OPEN) return op->flags & (O_CREAT | O_TRUNC);
  return actions[op->action].traits & CHANGES_FILES;
}

static int64_t run_through_signals(const file_action *action, rondo_file_op *op) {
  int64_t result = action->run(op);
  while (result == -EINTR && !(action->traits & NOT_RESTARTED)) result = action->run(op);
  return result;
}

int64_t rondo_file_run(rondo_file_op *op) {
  const file_action *action = file_action_of(op);
  if (!action) return -EINVAL;
  if (!(action->traits & NEEDS_OUT)) op->out = NULL;
  if (io_hooks) io_hooks->before_file(op);
  int64_t result = run_through_signals(action, op);
  if (result == -EMFILE) {
    file_probes_stand_back();
    result = run_through_signals(action, op);
  }
  if (io_hooks) io_hooks->after_file(op, result);
  return result;
}
