#include "io/file_bytes.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "io/file_action.h"

enum { CHUNK = 16 * 1024, LARGEST_TRANSFER = 1 << 30 };

static int piece_limit(size_t count) { return count < IOV_MAX ? (int)count : IOV_MAX; }

/* One piece takes the plain call: readv(2) differs from it on an empty buffer. */
int64_t file_read(rondo_file_op *op) {
  const struct iovec *pieces = op->pieces;
  int count = piece_limit(op->count);
  if (count == 1)
    return file_result(op->offset < 0
                           ? read(op->fd, pieces->iov_base, pieces->iov_len)
                           : pread(op->fd, pieces->iov_base, pieces->iov_len, op->offset));
  return file_result(op->offset < 0 ? readv(op->fd, pieces, count)
                                    : preadv(op->fd, pieces, count, op->offset));
}

/* One system call's worth, starting `skip` bytes into the first piece. */
static int64_t write_some(int fd, const struct iovec *pieces, size_t count, size_t skip,
                          int64_t offset) {
  if (count > 1 && !skip)
    return file_result(offset < 0 ? writev(fd, pieces, piece_limit(count))
                                  : pwritev(fd, pieces, piece_limit(count), offset));
  const char *data = skip ? (const char *)pieces->iov_base + skip : pieces->iov_base;
  size_t size = pieces->iov_len - skip;
  return file_result(offset < 0 ? write(fd, data, size) : pwrite(fd, data, size, offset));
}

int64_t file_write(rondo_file_op *op) {
  const struct iovec *piece = op->pieces, *end = piece + op->count;
  /* The last piece stays even if it is empty, so that a bad descriptor is still reported. */
  while (piece + 1 < end && !piece->iov_len) piece++;
  int64_t total = 0;
  for (size_t skip = 0; piece < end;) {
    int64_t offset = op->offset < 0 ? RONDO_FILE_POSITION : op->offset + total;
    int64_t written = write_some(op->fd, piece, end - piece, skip, offset);
    if (written == -EINTR) continue;
    if (written <= 0) return total ? total : written;
    total += written;
    for (skip += written; piece < end && skip >= piece->iov_len; piece++) skip -= piece->iov_len;
  }
  return total;
}

/* Whatever the result, `*data` is the caller's to free. */
static int64_t read_to_end(int fd, char **data) {
  struct stat stat;
  if (fstat(fd, &stat) < 0) return -errno;
  /* One byte more than expected lets the read that finds the end do without growing. */
  size_t wanted = stat.st_size > 0 ? (size_t)stat.st_size + 1 : CHUNK;
  for (size_t size = 0, capacity = 0;;) {
    if (size == capacity) {
      capacity = capacity ? capacity * 2 : wanted;
      char *grown = realloc(*data, capacity);
      if (!grown) return -ENOMEM;
      *data = grown;
    }
    ssize_t got = TEMP_FAILURE_RETRY(read(fd, *data + size, capacity - size));
    if (got < 0) return -errno;
    size += got;
    if (got == 0) {
      (*data)[size] = '\0';
      return (int64_t)size;
    }
  }
}

int64_t file_read_all(rondo_file_op *op) {
  int fd = open(op->path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return -errno;
  char *data = NULL;
  int64_t size = read_to_end(fd, &data);
  close(fd);
  if (size < 0)
    free(data);
  else
    op->out = data;
  return size;
}

static void wait_until_writable(int fd) { poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1); }

/* The ways to move up to `size` bytes, fastest first. Each gives the count, or -EOPNOTSUPP if it is
 * not for these descriptors. */

static int64_t move_by_range(int from, off_t offset, size_t size, int to) {
  int64_t moved = file_result(copy_file_range(from, &offset, to, NULL, size, 0));
  /* Filters, CIFS and old CephFS refuse with the last two. A true one comes again the next way. */
  bool refused = moved == -EINVAL || moved == -EXDEV || moved == -ENOSYS || moved == -EIO ||
                 moved == -EPERM || moved == -EACCES;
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

static int64_t move_by_hand(int from, off_t offset, size_t size, int to) {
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
  static int64_t (*const ways[])(int, off_t, size_t, int) = {move_by_range, move_by_sendfile,
                                                             move_by_hand};
  int64_t total = 0;
  for (size_t way = 0; way < sizeof ways / sizeof *ways;) {
    size_t left = size - total;
    int64_t moved =
        ways[way](from, offset + total, left < LARGEST_TRANSFER ? left : LARGEST_TRANSFER, to);
    if (moved == -EOPNOTSUPP) way++;
    if (moved == -EOPNOTSUPP || moved == -EINTR) continue;
    /* A source that has run dry for now is no failure of the bytes that were sent. */
    if (moved < 0) return moved == -EAGAIN && total ? total : moved;
    total += moved;
    if (!moved || (size_t)total == size) return total;
  }
  return -EOPNOTSUPP;
}

int64_t file_send(rondo_file_op *op) {
  return move_bytes(op->fd, op->offset, op->count, op->to_fd);
}

/* Windows shares have no modes, and refuse to set one. */
static bool lacks_modes(int fd) {
  struct statfs system;
  if (fstatfs(fd, &system) < 0) return false;
  unsigned type = system.f_type;
  return type == SMB_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

static int copy_attributes(const struct stat *source, int to, int flags) {
  if (!(flags & RONDO_FILE_MODE_ONLY)) {
    if (futimens(to, (struct timespec[]){source->st_atim, source->st_mtim}) < 0) return -errno;
    /* Only a privileged process may give a file away, and the copy is good without that. */
    (void)!fchown(to, source->st_uid, source->st_gid);
  }
  int status = (int)file_result(fchmod(to, source->st_mode));
  return status == -EPERM && lacks_modes(to) ? 0 : status;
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
  int64_t moved = source->st_size ? move_bytes(from, 0, source->st_size, to) : 0;
  return moved < 0 ? (int)moved : 0;
}

static int copy_to_path(int from, const char *path, int flags) {
  struct stat source, old = {0};
  if (fstat(from, &source) < 0) return -errno;
  if (S_ISDIR(source.st_mode)) return -EISDIR;
  int exclusive = flags & RONDO_FILE_EXCLUSIVE ? O_EXCL : 0;
  int to = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | exclusive, source.st_mode);
  if (to < 0) return -errno;
  int status = (int)file_result(fstat(to, &old));
  bool same = old.st_dev == source.st_dev && old.st_ino == source.st_ino;
  if (!status && !same) status = copy_over(from, &source, to, &old, flags);
  if (close(to) < 0 && errno != EINTR && !status) status = -errno;
  if (status && !same && S_ISREG(old.st_mode)) unlink(path);
  return status;
}

int64_t file_copy(rondo_file_op *op) {
  int from = open(op->path, O_RDONLY | O_CLOEXEC);
  if (from < 0) return -errno;
  int status = copy_to_path(from, op->to, op->flags);
  close(from);
  return status;
}
