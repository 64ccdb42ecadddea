/* The uv_fs_* operations. Each only describes itself. */
#include <math.h>

#include "fs_request.h"
#include "host.h"

/* Every function names its loop, request and callback alike. */
#define SUBMIT(type, action, ...) \
  fs_submit(loop, request, type, callback, NULL, &(rondo_file_op){action, __VA_ARGS__})

/* Contents */

int uv_fs_open(uv_loop_t *loop, uv_fs_t *request, const char *path, int flags, int mode,
               uv_fs_cb callback) {
  return SUBMIT(UV_FS_OPEN, RONDO_FILE_OPEN, .path = path, .flags = flags, .mode = mode);
}

int uv_fs_close(uv_loop_t *loop, uv_fs_t *request, uv_file file, uv_fs_cb callback) {
  return SUBMIT(UV_FS_CLOSE, RONDO_FILE_CLOSE, .fd = file);
}

int uv_fs_read(uv_loop_t *loop, uv_fs_t *request, uv_file file, const uv_buf_t buffers[],
               unsigned count, int64_t offset, uv_fs_cb callback) {
  if (!buffers || !count) return fs_refuse(loop, request, UV_FS_READ, callback);
  return SUBMIT(UV_FS_READ, RONDO_FILE_READ, .fd = file, .pieces = (const struct iovec *)buffers,
                .offset = offset, .count = count);
}

int uv_fs_write(uv_loop_t *loop, uv_fs_t *request, uv_file file, const uv_buf_t buffers[],
                unsigned count, int64_t offset, uv_fs_cb callback) {
  if (!buffers || !count) return fs_refuse(loop, request, UV_FS_WRITE, callback);
  return SUBMIT(UV_FS_WRITE, RONDO_FILE_WRITE, .fd = file, .pieces = (const struct iovec *)buffers,
                .offset = offset, .count = count);
}

int uv_fs_ftruncate(uv_loop_t *loop, uv_fs_t *request, uv_file file, int64_t size,
                    uv_fs_cb callback) {
  return SUBMIT(UV_FS_FTRUNCATE, RONDO_FILE_TRUNCATE, .fd = file, .offset = size);
}

int uv_fs_fsync(uv_loop_t *loop, uv_fs_t *request, uv_file file, uv_fs_cb callback) {
  return SUBMIT(UV_FS_FSYNC, RONDO_FILE_SYNC, .fd = file);
}

int uv_fs_fdatasync(uv_loop_t *loop, uv_fs_t *request, uv_file file, uv_fs_cb callback) {
  return SUBMIT(UV_FS_FDATASYNC, RONDO_FILE_SYNC, .fd = file, .flags = RONDO_FILE_DATA_ONLY);
}

int uv_fs_sendfile(uv_loop_t *loop, uv_fs_t *request, uv_file to, uv_file from, int64_t offset,
                   size_t size, uv_fs_cb callback) {
  return SUBMIT(UV_FS_SENDFILE, RONDO_FILE_SEND, .fd = from, .to_fd = to, .offset = offset,
                .count = size);
}

int uv_fs_copyfile(uv_loop_t *loop, uv_fs_t *request, const char *path, const char *to, int flags,
                   uv_fs_cb callback) {
  if (flags & ~(UV_FS_COPYFILE_EXCL | UV_FS_COPYFILE_FICLONE | UV_FS_COPYFILE_FICLONE_FORCE))
    return fs_refuse(loop, request, UV_FS_COPYFILE, callback);
  int ours = (flags & UV_FS_COPYFILE_EXCL ? RONDO_FILE_EXCLUSIVE : 0) |
             (flags & UV_FS_COPYFILE_FICLONE ? RONDO_FILE_CLONE : 0) |
             (flags & UV_FS_COPYFILE_FICLONE_FORCE ? RONDO_FILE_MUST_CLONE : 0);
  /* libuv has copied the owner and the times since 1.49. */
  if (host_version() < 0x013100) ours |= RONDO_FILE_MODE_ONLY;
  return SUBMIT(UV_FS_COPYFILE, RONDO_FILE_COPY, .path = path, .to = to, .flags = ours);
}

/* Attributes */

int uv_fs_stat(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_STAT, RONDO_FILE_STAT, .fd = -1, .path = path);
}

int uv_fs_lstat(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_LSTAT, RONDO_FILE_STAT, .fd = -1, .path = path,
                .flags = RONDO_FILE_NO_FOLLOW);
}

int uv_fs_fstat(uv_loop_t *loop, uv_fs_t *request, uv_file file, uv_fs_cb callback) {
  return SUBMIT(UV_FS_FSTAT, RONDO_FILE_STAT, .fd = file);
}

int uv_fs_statfs(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_STATFS, RONDO_FILE_STATFS, .path = path);
}

int uv_fs_access(uv_loop_t *loop, uv_fs_t *request, const char *path, int mode, uv_fs_cb callback) {
  return SUBMIT(UV_FS_ACCESS, RONDO_FILE_ACCESS, .path = path, .mode = mode);
}

int uv_fs_chmod(uv_loop_t *loop, uv_fs_t *request, const char *path, int mode, uv_fs_cb callback) {
  return SUBMIT(UV_FS_CHMOD, RONDO_FILE_CHMOD, .fd = -1, .path = path, .mode = mode);
}

int uv_fs_fchmod(uv_loop_t *loop, uv_fs_t *request, uv_file file, int mode, uv_fs_cb callback) {
  return SUBMIT(UV_FS_FCHMOD, RONDO_FILE_CHMOD, .fd = file, .mode = mode);
}

int uv_fs_chown(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_uid_t uid, uv_gid_t gid,
                uv_fs_cb callback) {
  return SUBMIT(UV_FS_CHOWN, RONDO_FILE_CHOWN, .fd = -1, .path = path, .uid = uid, .gid = gid);
}

int uv_fs_lchown(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_uid_t uid, uv_gid_t gid,
                 uv_fs_cb callback) {
  return SUBMIT(UV_FS_LCHOWN, RONDO_FILE_CHOWN, .fd = -1, .path = path, .uid = uid, .gid = gid,
                .flags = RONDO_FILE_NO_FOLLOW);
}

int uv_fs_fchown(uv_loop_t *loop, uv_fs_t *request, uv_file file, uv_uid_t uid, uv_gid_t gid,
                 uv_fs_cb callback) {
  return SUBMIT(UV_FS_FCHOWN, RONDO_FILE_CHOWN, .fd = file, .uid = uid, .gid = gid);
}

/* UV_FS_UTIME_NOW is infinity and UV_FS_UTIME_OMIT is not a number. Before 1.52, libuv cut times
 * to microseconds, and programs compare what they set with what they read back. */
static struct timespec time_from(double seconds) {
  if (isinf(seconds)) return (struct timespec){0, UTIME_NOW};
  if (isnan(seconds)) return (struct timespec){0, UTIME_OMIT};
  if (seconds >= 0x1p63 || seconds <= -0x1p63)
    return (struct timespec){seconds > 0 ? INT64_MAX : INT64_MIN, 0};
  time_t whole = (time_t)seconds;
  long part = (long)((seconds - (double)whole) * 1e9);
  if (host_version() < 0x013400) part -= part % 1000;
  return part < 0 ? (struct timespec){whole - 1, part + 1000000000}
                  : (struct timespec){whole, part};
}

int uv_fs_utime(uv_loop_t *loop, uv_fs_t *request, const char *path, double accessed,
                double modified, uv_fs_cb callback) {
  return SUBMIT(UV_FS_UTIME, RONDO_FILE_UTIMES, .fd = -1, .path = path,
                .times = {time_from(accessed), time_from(modified)});
}

int uv_fs_lutime(uv_loop_t *loop, uv_fs_t *request, const char *path, double accessed,
                 double modified, uv_fs_cb callback) {
  return SUBMIT(UV_FS_LUTIME, RONDO_FILE_UTIMES, .fd = -1, .path = path,
                .flags = RONDO_FILE_NO_FOLLOW, .times = {time_from(accessed), time_from(modified)});
}

int uv_fs_futime(uv_loop_t *loop, uv_fs_t *request, uv_file file, double accessed, double modified,
                 uv_fs_cb callback) {
  return SUBMIT(UV_FS_FUTIME, RONDO_FILE_UTIMES, .fd = file,
                .times = {time_from(accessed), time_from(modified)});
}

/* Names */

int uv_fs_unlink(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_UNLINK, RONDO_FILE_UNLINK, .path = path);
}

int uv_fs_rename(uv_loop_t *loop, uv_fs_t *request, const char *path, const char *to,
                 uv_fs_cb callback) {
  return SUBMIT(UV_FS_RENAME, RONDO_FILE_RENAME, .path = path, .to = to);
}

int uv_fs_link(uv_loop_t *loop, uv_fs_t *request, const char *path, const char *to,
               uv_fs_cb callback) {
  return SUBMIT(UV_FS_LINK, RONDO_FILE_LINK, .path = path, .to = to);
}

/* The flags are for Windows. */
int uv_fs_symlink(uv_loop_t *loop, uv_fs_t *request, const char *path, const char *to, int flags,
                  uv_fs_cb callback) {
  (void)flags;
  return SUBMIT(UV_FS_SYMLINK, RONDO_FILE_SYMLINK, .path = path, .to = to);
}

int uv_fs_readlink(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_READLINK, RONDO_FILE_READLINK, .path = path);
}

int uv_fs_realpath(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_REALPATH, RONDO_FILE_REALPATH, .path = path);
}

int uv_fs_mkstemp(uv_loop_t *loop, uv_fs_t *request, const char *pattern, uv_fs_cb callback) {
  if (!pattern) return fs_refuse(loop, request, UV_FS_MKSTEMP, callback);
  return SUBMIT(UV_FS_MKSTEMP, RONDO_FILE_MKSTEMP, .path = pattern);
}

int uv_fs_mkdtemp(uv_loop_t *loop, uv_fs_t *request, const char *pattern, uv_fs_cb callback) {
  if (!pattern) return fs_refuse(loop, request, UV_FS_MKDTEMP, callback);
  return SUBMIT(UV_FS_MKDTEMP, RONDO_FILE_MKDTEMP, .path = pattern);
}

/* Directories */

int uv_fs_mkdir(uv_loop_t *loop, uv_fs_t *request, const char *path, int mode, uv_fs_cb callback) {
  return SUBMIT(UV_FS_MKDIR, RONDO_FILE_MKDIR, .path = path, .mode = mode);
}

int uv_fs_rmdir(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_RMDIR, RONDO_FILE_RMDIR, .path = path);
}

/* libuv defines no flags. */
int uv_fs_scandir(uv_loop_t *loop, uv_fs_t *request, const char *path, int flags,
                  uv_fs_cb callback) {
  (void)flags;
  return SUBMIT(UV_FS_SCANDIR, RONDO_FILE_SCANDIR, .path = path);
}

int uv_fs_opendir(uv_loop_t *loop, uv_fs_t *request, const char *path, uv_fs_cb callback) {
  return SUBMIT(UV_FS_OPENDIR, RONDO_FILE_OPENDIR, .path = path);
}

int uv_fs_readdir(uv_loop_t *loop, uv_fs_t *request, uv_dir_t *dir, uv_fs_cb callback) {
  if (!dir || !dir->dir || !dir->dirents) return fs_refuse(loop, request, UV_FS_READDIR, callback);
  rondo_file_op op = {RONDO_FILE_READDIR, .dir = dir->dir, .count = dir->nentries};
  return fs_submit(loop, request, UV_FS_READDIR, callback, dir, &op);
}

int uv_fs_closedir(uv_loop_t *loop, uv_fs_t *request, uv_dir_t *dir, uv_fs_cb callback) {
  if (!dir) return fs_refuse(loop, request, UV_FS_CLOSEDIR, callback);
  rondo_file_op op = {RONDO_FILE_CLOSEDIR, .dir = dir->dir};
  return fs_submit(loop, request, UV_FS_CLOSEDIR, callback, dir, &op);
}
