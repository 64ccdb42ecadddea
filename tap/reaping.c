/* Notes how each child process ended. Only its parent learns that, which may be a shell or make as
 * well as Node. All of this may run in a signal handler. */
#include <rondo/private/reaped.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <rondo/private/next.h>

static char path[PATH_MAX];
static __typeof__(&wait4) next_wait4;

/* Another library's constructor may wait before this one has run. */
static __typeof__(&wait4) find_wait4(void) { return next_wait4 ? next_wait4 : NEXT(wait4); }

static __attribute__((constructor)) void start(void) {
  const char *directory = secure_getenv("RONDO_TRACE");
  if (directory) snprintf(path, sizeof path, "%s/" REAPED_FILE, directory);
  next_wait4 = find_wait4();
}

/* The clock is the kernel's own, which no schedule shifts. */
static void note(pid_t pid, int status) {
  int program_errno = errno;
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  reaped entry = {pid, status, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec};
  int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (fd >= 0) {
    syscall(SYS_write, fd, &entry, sizeof entry); /* `fd` may be 1, whose writes are output. */
    close(fd);
  }
  errno = program_errno;
}

static pid_t reap(pid_t pid, int *stat_loc, int options, struct rusage *usage) {
  int own = 0, *status = stat_loc ? stat_loc : &own;
  pid_t child = find_wait4()(pid, status, options, usage);
  if (child > 0 && *path && (WIFEXITED(*status) || WIFSIGNALED(*status))) note(child, *status);
  return child;
}

EXPORTED pid_t wait(int *stat_loc) { return reap(-1, stat_loc, 0, NULL); }

EXPORTED pid_t waitpid(pid_t pid, int *stat_loc, int options) {
  return reap(pid, stat_loc, options, NULL);
}

EXPORTED pid_t wait3(int *stat_loc, int options, struct rusage *usage) {
  return reap(-1, stat_loc, options, usage);
}

EXPORTED pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage) {
  return reap(pid, stat_loc, options, usage);
}
