/* filter_program RULE CMD...: runs a command under a seccomp filter.
 *
 *   no-fork     kills a process that starts another, but allows threads
 *   libuv       kills for the calls that rondo makes and libuv does not
 *   container   refuses io_uring with EPERM, as Docker's default filter does */
#include <errno.h>
#include <linux/filter.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/filter.h"

static int forbid_fork(void) {
  /* A filter cannot read clone3's flags. Without that call, libc uses clone. */
  filter_call(SYS_clone3, SECCOMP_RET_ERRNO | ENOSYS);
#ifdef SYS_fork
  filter_call(SYS_fork, SECCOMP_RET_KILL_PROCESS);
  filter_call(SYS_vfork, SECCOMP_RET_KILL_PROCESS);
#endif
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static void forbid_calls_beyond_libuv(void) {
  filter_newer_calls();
  filter_call(SYS_recvfrom, SECCOMP_RET_KILL_PROCESS);
  filter_call(SYS_sendto, SECCOMP_RET_KILL_PROCESS);
#ifdef SYS_vfork
  filter_call(SYS_vfork, SECCOMP_RET_KILL_PROCESS);
  filter_call(SYS_epoll_wait, SECCOMP_RET_KILL_PROCESS);
#endif
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  if (!strcmp(argv[1], "container")) filter_call(SYS_io_uring_setup, SECCOMP_RET_ERRNO | EPERM);
  if (!strcmp(argv[1], "libuv")) forbid_calls_beyond_libuv();
  if (!strcmp(argv[1], "no-fork") && forbid_fork()) return 1;
  execvp(argv[2], argv + 2);
  perror(argv[2]);
  return 1;
}
