/* System calls whose functions musl lacks. A glibc build takes these too, so that musl can load it.
 */
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

int statx(int directory, const char *path, int flags, unsigned fields, struct statx *status) {
  return (int)syscall(SYS_statx, directory, path, flags, fields, status);
}

ssize_t preadv2(int fd, const struct iovec *pieces, int count, off_t offset, int flags) {
  return syscall(SYS_preadv2, fd, pieces, count, offset, 0L, flags);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
