/* The two ways to end a program that run neither its exit handlers nor a signal handler. Both close
 * its sockets, so the writes that are held back must leave first. Node's process.execve takes the
 * second. */
#include <dlfcn.h>
#include <rondo/private/layer.h>
#include <unistd.h>

static void (*next_exit)(int);
static int (*next_execve)(const char *, char *const[], char *const[]);

/* Early, because dlsym is not safe in a signal handler or in the child of a vfork. */
__attribute__((constructor)) static void find_next(void) {
  next_exit = (__typeof__(next_exit))dlsym(RTLD_NEXT, "_exit");
  next_execve = (__typeof__(next_execve))dlsym(RTLD_NEXT, "execve");
}

__attribute__((visibility("default"))) void _exit(int status) {
  if (!next_exit) find_next();
  rondo_process_ending();
  next_exit(status);
  __builtin_unreachable();
}

__attribute__((visibility("default"))) int execve(const char *path, char *const argv[],
                                                  char *const envp[]) {
  if (!next_execve) find_next();
  rondo_process_ending();
  return next_execve(path, argv, envp);
}
