/* Child processes. While a loop has children it waits for SIGCHLD, as <rondo/signal.h> describes.
 * It collects only its own. */
#ifndef RONDO_PROCESS_H
#define RONDO_PROCESS_H

#include <rondo/types.h>
#include <sys/types.h>

typedef enum rondo_stdio_mode {
  RONDO_STDIO_INHERIT, /* the parent's descriptor of the same number */
  RONDO_STDIO_IGNORE,  /* /dev/null for 0 to 2; a higher number is left alone */
  RONDO_STDIO_FD,      /* a copy of `fd` */
  RONDO_STDIO_STREAM,  /* a new stream: to write for 0, to read for 1 and 2, else for both */
  RONDO_STDIO_CHANNEL, /* a new stream in both directions, which also carries descriptors */
} rondo_stdio_mode;

/* What one of the child's descriptors is. */
typedef struct rondo_stdio {
  rondo_stdio_mode mode;
  int fd;
  rondo_handle **stream; /* gets the parent's end of a new stream, which the caller must close */
} rondo_stdio;

enum rondo_spawn_flags {
  RONDO_SPAWN_DETACHED = 1 << 0, /* the child leads a new session and process group */
  RONDO_SPAWN_SET_UID = 1 << 1,  /* either of these also drops the supplementary groups, */
  RONDO_SPAWN_SET_GID = 1 << 2,  /* if the process may */
  /* Use fork(2), so that pthread_atfork handlers run. A change of user or group does so too.
   * Otherwise no memory is copied, and a spawn takes as long from a big process as from a small. */
  RONDO_SPAWN_FORK = 1 << 3,
};

typedef struct rondo_spawn_options {
  size_t size;             /* sizeof(rondo_spawn_options) */
  const char *const *argv; /* ends with NULL */
  const char *file;        /* argv[0] by default; without a slash, sought in the child's PATH */
  const char *const *env;  /* "NAME=value", ends with NULL; the parent's by default */
  const char *cwd;
  const rondo_stdio *stdio; /* by descriptor number; those beyond stdio_count are inherited */
  size_t stdio_count;
  unsigned flags; /* rondo_spawn_flags */
  uid_t uid;
  gid_t gid;
} rondo_spawn_options;

/* Runs at the end of poll, after the output that the same poll found; more may wait in the child's
 * streams. Either `signal` is the one that killed the child, or it is 0 and `code` is the exit
 * code. `code` is -ECHILD if another wait(2) took the child, or if it belongs to the parent of a
 * fork. */
typedef void (*rondo_exit_fn)(void *context, rondo_handle *child, int code, int signal);

/* Starts a program, with no signal blocked and the standard ones at their defaults, and returns
 * once it runs. The handle is active until `exited`, which may be NULL, and must be closed. Closing
 * it earlier leaves the child running, and the loop collects it unseen.
 *
 * Errors are those of execve(2), chdir(2) and setuid(2), such as -ENOENT and -EACCES. After one
 * there is no handle and no stream to close. */
RONDO_API int rondo_spawn(rondo_loop *loop, rondo_handle **child,
                          const rondo_spawn_options *options, rondo_exit_fn exited, void *context);

/* -ESRCH once the child has been collected, so a reused pid is never hit. */
RONDO_API int rondo_process_kill(rondo_handle *child, int signal);

/* Stays the same after the exit. -ESRCH for a handle that has started no program. */
RONDO_API pid_t rondo_process_pid(const rondo_handle *child);

#endif
