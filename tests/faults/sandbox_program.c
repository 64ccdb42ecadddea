/* sandbox_program RULE CMD...: runs a command in a sandbox. Exits with 77 if it cannot be set up.
 *
 *   filter     a seccomp filter kills on the newer system calls
 *   docker     a seccomp filter refuses io_uring with EPERM, as Docker's default one does
 *   no-fork    a seccomp filter kills on a fork, and on the newer system calls
 *   nobody     as a user without rights, who may lock no memory
 *   no-code    memory may not be made executable, by the kernel's own switch
 *   few-fds    with 64 descriptors
 *   none       as it is */
#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/filter.h"

enum { SKIPPED = 77, NOBODY = 65534, SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };

static int become_nobody(void) {
  if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0})) return -1;
  return geteuid() == 0 && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY));
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  if (!strcmp(argv[1], "filter") || !strcmp(argv[1], "no-fork")) filter_newer_calls();
  if (!strcmp(argv[1], "no-fork")) filter_fork();
  if (!strcmp(argv[1], "docker")) filter_call(SYS_io_uring_setup, SECCOMP_RET_ERRNO | EPERM);
  if (!strcmp(argv[1], "nobody") && become_nobody()) return SKIPPED;
  if (!strcmp(argv[1], "no-code") && prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0)) return SKIPPED;
  if (!strcmp(argv[1], "few-fds") && setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}))
    return SKIPPED;
  execvp(argv[2], argv + 2);
  perror(argv[2]);
  return 1;
}
