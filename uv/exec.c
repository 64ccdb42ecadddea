/* The layer stands in for the C library's exec and spawn functions, by which a process
 * starts a program. It sends the writes that are held back, since exec closes the sockets. And it
 * takes rondo's libraries out of the LD_PRELOAD of a program for another processor or C library,
 * whose dynamic linker would complain of them, or fail.
 *
 * This runs between vfork and exec, so it takes no lock and writes only to its own stack. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <rondo/private/layer.h>
#include <rondo/private/next.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attach/machine.h"
#include "seccomp.h"

#define PRELOAD "LD_PRELOAD="

enum { MAX_INTERPRETERS = 5 };

typedef int (*exec_fn)(const char *file, char *const *argv, char *const *env);

/* A call of one of those functions, but for its environment. */
typedef struct start_call {
  const char *file;
  char *const *argv;
  bool in_path, spawns;
  pid_t *pid;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
} start_call;

typedef union file_start {
  Elf64_Ehdr header;
  char text[1024];
} file_start;

static bool names_other_linker(int fd, const file_start *start, size_t size) {
  uint64_t at = start->header.e_phoff;
  for (int i = 0; i < start->header.e_phnum && at <= size - sizeof(Elf64_Phdr); i++) {
    Elf64_Phdr segment;
    memcpy(&segment, start->text + at, sizeof segment);
    at += sizeof segment;
    if (segment.p_type != PT_INTERP) continue;
    char linker[256] = "";
    return pread(fd, linker, sizeof linker - 1, (off_t)segment.p_offset) > 0 &&
           is_other_linker(linker);
  }
  return false;
}

/* A script counts as its interpreter. A file that cannot be read is taken to be native. */
static bool is_foreign(const char *path) {
  file_start start;
  for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    ssize_t size = read(fd, start.text, sizeof start.text - 1);
    bool is_elf = size >= (ssize_t)sizeof start.header && memcmp(start.text, ELFMAG, SELFMAG) == 0;
    bool foreign = is_elf && (is_for_other_machine(&start.header) ||
                              names_other_linker(fd, &start, (size_t)size));
    close(fd);
    if (size < 2 || memcmp(start.text, "#!", 2) != 0) return foreign;
    start.text[size] = '\0';
    char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    path = interpreter;
  }
  return false;
}

static bool is_foreign_in_path(const char *name) {
  const char *directory = getenv("PATH");
  if (strchr(name, '/') || !directory) return is_foreign(name);
  for (char path[PATH_MAX];; directory++) {
    size_t length = strcspn(directory, ":");
    if (length + strlen(name) + 2 <= sizeof path) {
      char *end = mempcpy(path, directory, length);
      if (length) *end++ = '/';
      memcpy(end, name, strlen(name) + 1);
      if (access(path, X_OK) == 0) return is_foreign(path);
    }
    directory += length;
    if (!*directory) return false;
  }
}

/* Copies the list without rondo's libraries, and gives whether any entry is left. */
static bool copy_others(char *copy, const char *list) {
  char *end = copy;
  while (*(list += strspn(list, " :"))) {
    size_t length = strcspn(list, " :");
    if (!memmem(list, length, "librondo-", strlen("librondo-"))) {
      if (end > copy) *end++ = ':';
      end = mempcpy(end, list, length);
    }
    list += length;
  }
  *end = '\0';
  return end > copy;
}

/* Written before there is a second thread. dlsym is not safe in the child of a vfork. */
static exec_fn next_execve, next_execvpe;
static __typeof__(&fexecve) next_fexecve;

__attribute__((constructor)) static void find_next_execs(void) {
  next_execve = (exec_fn)dlsym(RTLD_NEXT, "execve");
  next_execvpe = (exec_fn)dlsym(RTLD_NEXT, "execvpe");
  next_fexecve = NEXT(fexecve);
}

static int pass_on(const start_call *call, char *const *env) {
  if (!call->spawns)
    return (call->in_path ? next_execvpe : next_execve)(call->file, call->argv, env);
  return (call->in_path ? NEXT(posix_spawnp) : NEXT(posix_spawn))(
      call->pid, call->file, call->actions, call->attributes, call->argv, env);
}

static int start_without_rondo(const start_call *call, char *const *env) {
  size_t count = 0, kept = 0;
  const char *preload = PRELOAD;
  for (; env[count]; count++)
    if (strncmp(env[count], PRELOAD, strlen(PRELOAD)) == 0) preload = env[count];
  char *changed[count + 1], others[strlen(preload) + 1];
  for (size_t i = 0; i < count; i++)
    if (strncmp(env[i], PRELOAD, strlen(PRELOAD)) != 0) changed[kept++] = env[i];
  if (copy_others(stpcpy(others, PRELOAD), preload + strlen(PRELOAD))) changed[kept++] = others;
  changed[kept] = NULL;
  return pass_on(call, changed);
}

/* A program's own seccomp filter may allow exec, and kill it for opening a file. */
static int start(start_call call, char *const *env) {
  if (!next_execve) find_next_execs(); /* called from an earlier library's constructor */
  rondo_process_ending();
  bool foreign =
      env && !has_own_filter && (call.in_path ? is_foreign_in_path : is_foreign)(call.file);
  return (foreign ? start_without_rondo : pass_on)(&call, env);
}

/* For the functions that take the arguments one by one, and after them perhaps the environment. */
static int start_listed(start_call call, const char *first, va_list rest, bool has_env) {
  va_list counted;
  va_copy(counted, rest);
  size_t count = 0;
  for (const char *word = first; word; word = va_arg(counted, char *)) count++;
  char *const *env = has_env ? va_arg(counted, char *const *) : environ;
  va_end(counted);
  char *argv[count + 1];
  argv[0] = (char *)first;
  for (size_t i = 1; i <= count; i++) argv[i] = va_arg(rest, char *);
  call.argv = argv;
  return start(call, env);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

EXPORTED int execve(const char *path, char *const *argv, char *const *env) {
  return start((start_call){.file = path, .argv = argv}, env);
}

EXPORTED int execvpe(const char *name, char *const *argv, char *const *env) {
  return start((start_call){.file = name, .argv = argv, .in_path = true}, env);
}

EXPORTED int execv(const char *path, char *const *argv) { return execve(path, argv, environ); }
EXPORTED int execvp(const char *name, char *const *argv) { return execvpe(name, argv, environ); }

#define EXEC_LISTED(name, searches, has_env)                                                   \
  EXPORTED int name(const char *file, const char *first, ...) {                                \
    va_list rest;                                                                              \
    va_start(rest, first);                                                                     \
    int result =                                                                               \
        start_listed((start_call){.file = file, .in_path = (searches)}, first, rest, has_env); \
    va_end(rest);                                                                              \
    return result;                                                                             \
  }

EXEC_LISTED(execl, false, false)
EXEC_LISTED(execle, false, true)
EXEC_LISTED(execlp, true, false)

#define SPAWN(name, searches)                                                                   \
  EXPORTED int name(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,    \
                    const posix_spawnattr_t *attributes, char *const *argv, char *const *env) { \
    return start((start_call){file, argv, searches, true, pid, actions, attributes}, env);      \
  }

SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)

EXPORTED int fexecve(int fd, char *const *argv, char *const *env) {
  if (!next_fexecve) find_next_execs();
  rondo_process_ending();
  return next_fexecve(fd, argv, env);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
