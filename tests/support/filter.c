#include "filter.h"

#include <errno.h>
#include <linux/filter.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "test.h"

void filter_call(unsigned call, unsigned action) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  assert_ok(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  assert_ok(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}));
}

/* clone3's flags cannot be inspected, so it is refused, and the C library falls back to clone. */
void filter_fork(void) {
  filter_call(SYS_clone3, SECCOMP_RET_ERRNO | ENOSYS);
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  assert_ok(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, steps}));
}

void filter_newer_calls(void) {
  static const unsigned calls[] = {SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register,
                                   SYS_epoll_pwait2,   SYS_openat2,        SYS_preadv2,
                                   SYS_timerfd_create, SYS_timerfd_settime};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
    filter_call(calls[i], SECCOMP_RET_KILL_PROCESS);
}
