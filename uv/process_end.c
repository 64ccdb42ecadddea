/* _exit runs neither a program's exit handlers nor a signal handler. It closes the sockets, so the
 * writes that are held back must leave first. exec.c does the same for exec. */
#include <dlfcn.h>
#include <rondo/private/layer.h>
#include <unistd.h>

static void (*next_exit)(int);

/* Early, because dlsym is not safe in a signal handler or in the child of a vfork. */
__attribute__((constructor)) static void find_next(void) {
  next_exit = (__typeof__(next_exit))dlsym(RTLD_NEXT, "_exit");
}

__attribute__((visibility("default"))) void _exit(int status) {
  if (!next_exit) find_next();
  rondo_process_ending();
  next_exit(status);
  __builtin_unreachable();
}
