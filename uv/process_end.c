/* These run neither a program's exit handlers nor a signal handler. They close the sockets, so the
 * writes that are held back must leave first. exec.c does the same for exec. */
#include <rondo/private/layer.h>
#include <rondo/private/next.h>
#include <stdlib.h>
#include <unistd.h>

static void (*next_exit)(int);

/* Early, because dlsym is not safe in a signal handler or in the child of a vfork. */
__attribute__((constructor)) static void find_next_exit(void) { next_exit = NEXT(_exit); }

EXPORTED void _exit(int status) {
  if (!next_exit) find_next_exit();
  rondo_process_ending();
  next_exit(status);
  __builtin_unreachable();
}

EXPORTED void _Exit(int status) { _exit(status); }

EXPORTED void quick_exit(int status) {
  rondo_process_ending();
  NEXT(quick_exit)(status);
  __builtin_unreachable();
}
