/* Copying between files, for sendfile and copyfile. These functions block, and touch no loop, so
 * they can run on any thread. */
#include "io/file_copy.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "io/file_action.h"
#include "io/schedule_hooks.h"
#include "pool/pool.h"

enum { CHUNK = 16 * 1024, LARGEST_TRANSFER = 1 << 30 };

static void wait_until_writable(int fd) { poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1); }

/* Three ways to copy up to `size` bytes, fastest first. Each returns the count, -EINTR to be called
 * again, or -EOPNOTSUPP if it does not work on these descriptors. */

static int64_t move_by_copy_file_range(int from, off_t offset, size_t size, int to) {
  int64_t moved = file_result(copy_file_range(from, &offset, to, NULL, size, 0));
  /* seccomp filters, CIFS and old CephFS refuse the call with EPERM or EACCES, and O_APPEND gives
   * EBADF. If such an error is real, the next way will report it too. */
  bool refused = moved == -EINVAL || moved == -EXDEV || moved == -ENOSYS || moved == -EIO ||
                 moved == -EPERM || moved == -EACCES || moved == -EBADF;
  return refused ? -EOPNOTSUPP : moved;
}

static int64_t move_by_sendfile(int from, off_t offset, size_t size, int to) {
  int64_t moved = file_result(sendfile(to, from, &offset, size));
  if (moved == -EAGAIN) {
    wait_until_writable(to);
    return -EINTR;
  }
  return moved == -EINVAL || moved == -ESPIPE || moved == -ENOSYS ? -EOPNOTSUPP : moved;
}

static int64_t move_by_read_write(int from, off_t offset, size_t size, int to) {
  char buffer[CHUNK];
  if (size > sizeof buffer) size = sizeof buffer;
  ssize_t got = pread(from, buffer, size, offset);
  if (got < 0 && errno == ESPIPE) got = read(from, buffer, size);
  for (ssize_t done = 0; done < got;) {
    ssize_t written = TEMP_FAILURE_RETRY(write(to, buffer + done, got - done));
    if (written >= 0)
      done += written;
    else if (errno == EAGAIN)
      wait_until_writable(to);
    else
      return -errno;
  }
  return file_result(got);
}

static int64_t move_bytes(int from, off_t offset, size_t size, int to) {
  static int64_t (*const ways[])(int, off_t, size_t, int) = {move_by_copy_file_range,
                                                             move_by_sendfile, move_by_read_write};
  int64_t total = 0;
  for (size_t way = 0; way < sizeof ways / sizeof *ways;) {
    size_t left = size - total;
    int64_t moved =
        ways[way](from, offset + total, left < LARGEST_TRANSFER ? left : LARGEST_TRANSFER, to);
    if (moved == -EOPNOTSUPP) way++;
    if (moved == -EOPNOTSUPP || moved == -EINTR) continue;
    /* If a non-blocking source has no more for now, report the bytes that were sent. */
    if (moved < 0) return moved == -EAGAIN && total ? total : moved;
    total += moved;
    if (!moved || (size_t)total == size) return total;
  }
  return -EOPNOTSUPP;
}

int64_t file_send(rondo_file_op *op) {
  return move_bytes(op->fd, op->offset, op->count, op->to_fd);
}

/* SMB shares have no permission bits, so fchmod fails on them. */
static bool lacks_modes(int fd) {
  struct statfs system;
  if (fstatfs(fd, &system) < 0) return false;
  unsigned type = system.f_type;
  return type == SMB_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

static int copy_attributes(const struct stat *source, int to, int flags) {
  if (!(flags & RONDO_FILE_MODE_ONLY)) {
    if (futimens(to, (struct timespec[]){source->st_atim, source->st_mtim}) < 0) return -errno;
    /* Only a privileged process may change the owner, so a failure here is ignored. */
    (void)!fchown(to, source->st_uid, source->st_gid);
  }
  int status = (int)file_result(fchmod(to, source->st_mode));
  return status == -EPERM && lacks_modes(to) ? 0 : status;
}

/* Under a schedule, the copy may be seen empty, and one of several pages half full. */
static int64_t fill(int from, off_t size, int to) {
  if (!io_hooks) return move_bytes(from, 0, size, to);
  io_hooks->between_steps();
  off_t half = size / 2 / CHUNK * CHUNK;
  int64_t moved = half ? move_bytes(from, 0, half, to) : 0;
  if (moved < half) return moved;
  if (half) io_hooks->between_steps();
  return move_bytes(from, half, size - half, to);
}

static int copy_over(int from, const struct stat *source, int to, const struct stat *old,
                     int flags) {
  if ((old->st_size || !S_ISREG(old->st_mode)) && ftruncate(to, 0) < 0) return -errno;
  int status = copy_attributes(source, to, flags);
  if (status < 0) return status;
  if (flags & (RONDO_FILE_CLONE | RONDO_FILE_MUST_CLONE)) {
    if (ioctl(to, FICLONE, from) == 0) return 0;
    if (flags & RONDO_FILE_MUST_CLONE) return -errno;
  }
  int64_t moved = source->st_size ? fill(from, source->st_size, to) : 0;
  return moved < 0 ? (int)moved : 0;
}

static int copy_to_path(int from, const char *path, int flags) {
  struct stat source, old = {0};
  if (fstat(from, &source) < 0) return -errno;
  if (S_ISDIR(source.st_mode)) return -EISDIR;
  int exclusive = flags & RONDO_FILE_EXCLUSIVE ? O_EXCL : 0;
  int to = pool_open(path, O_WRONLY | O_CREAT | O_CLOEXEC | exclusive, source.st_mode);
  if (to < 0) return to;
  int status = (int)file_result(fstat(to, &old));
  /* Copying a file onto itself must leave it as it is, not truncate or remove it. */
  bool same = old.st_dev == source.st_dev && old.st_ino == source.st_ino;
  if (!status && !same) status = copy_over(from, &source, to, &old, flags);
  if (close(to) < 0 && errno != EINTR && !status) status = -errno;
  if (status && !same && S_ISREG(old.st_mode)) unlink(path);
  return status;
}

int64_t file_copy(rondo_file_op *op) {
  int from = pool_open(op->path, O_RDONLY | O_CLOEXEC, 0);
  if (from < 0) return from;
  int status = copy_to_path(from, op->to, op->flags);
  close(from);
  return status;
}
