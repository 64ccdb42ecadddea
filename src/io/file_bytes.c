#include "io/file_bytes.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file_action.h"

/* The first buffer for a file that claims to be empty, as those in /proc do. */
enum { FIRST_GUESS = 16 * 1024 };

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
  size_t wanted = stat.st_size > 0 ? (size_t)stat.st_size + 1 : FIRST_GUESS;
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
