/* The world's times for the C library's calls that give those of a file. */
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "clock.h"

static int translate(int result, struct stat *file) {
  if (result || !rondo_virtual_file_times) return result;
  struct timespec times[4] = {file->st_mtim, file->st_ctim, file->st_atim};
  rondo_virtual_file_times(file->st_dev, file->st_ino, times);
  file->st_mtim = times[0];
  file->st_ctim = times[1];
  file->st_atim = times[2];
  return 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

EXPORTED int stat(const char *path, struct stat *file) {
  return translate(NEXT(stat)(path, file), file);
}

EXPORTED int lstat(const char *path, struct stat *file) {
  return translate(NEXT(lstat)(path, file), file);
}

EXPORTED int fstat(int fd, struct stat *file) { return translate(NEXT(fstat)(fd, file), file); }

EXPORTED int fstatat(int folder, const char *path, struct stat *file, int flags) {
  return translate(NEXT(fstatat)(folder, path, file, flags), file);
}

#ifdef __GLIBC__
_Static_assert(sizeof(struct stat) == sizeof(struct stat64), "one layout serves both");

EXPORTED int stat64(const char *path, struct stat64 *file) {
  return translate(NEXT(stat64)(path, file), (struct stat *)file);
}

EXPORTED int lstat64(const char *path, struct stat64 *file) {
  return translate(NEXT(lstat64)(path, file), (struct stat *)file);
}

EXPORTED int fstat64(int fd, struct stat64 *file) {
  return translate(NEXT(fstat64)(fd, file), (struct stat *)file);
}

EXPORTED int fstatat64(int folder, const char *path, struct stat64 *file, int flags) {
  return translate(NEXT(fstatat64)(folder, path, file, flags), (struct stat *)file);
}
#endif

EXPORTED int statx(int folder, const char *path, int flags, unsigned mask, struct statx *file) {
  /* A time is told from one that a program has set by that of the last change. */
  mask |= STATX_INO | STATX_MTIME | STATX_CTIME;
  int result = (int)syscall(SYS_statx, folder, path, flags, mask, file); /* musl may have none. */
  if (result || !rondo_virtual_file_times) return result;
  struct statx_timestamp *stamps[] = {&file->stx_mtime, &file->stx_ctime, &file->stx_atime,
                                      &file->stx_btime};
  struct timespec times[4];
  for (size_t i = 0; i < 4; i++)
    times[i] = (struct timespec){stamps[i]->tv_sec, stamps[i]->tv_nsec};
  rondo_virtual_file_times(makedev(file->stx_dev_major, file->stx_dev_minor), file->stx_ino, times);
  for (size_t i = 0; i < 4; i++) {
    stamps[i]->tv_sec = times[i].tv_sec;
    stamps[i]->tv_nsec = (uint32_t)times[i].tv_nsec;
  }
  return 0;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
