/* System calls whose functions glibc 2.28 lacks, or has only in librt, which would add to the start
 * of every process. On x86-64 and arm64 the kernel's structs are the C library's. */
#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

pid_t gettid(void) { return (pid_t)syscall(SYS_gettid); }

int fstatat(int directory, const char *path, struct stat *status, int flags) {
  return (int)syscall(SYS_newfstatat, directory, path, status, flags);
}

int stat(const char *path, struct stat *status) { return fstatat(AT_FDCWD, path, status, 0); }

int lstat(const char *path, struct stat *status) {
  return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstat(int fd, struct stat *status) {
  return fstatat(fd == AT_FDCWD ? -1 : fd, "", status, AT_EMPTY_PATH);
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) {
  assert(event && event->sigev_notify != SIGEV_THREAD);
  int id = 0, result = (int)syscall(SYS_timer_create, clock, event, &id);
  *timer = (timer_t)(intptr_t)id;
  return result;
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *to, struct itimerspec *from) {
  return (int)syscall(SYS_timer_settime, timer, flags, to, from);
}

int timer_delete(timer_t timer) { return (int)syscall(SYS_timer_delete, timer); }

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
