/* The parent blocks all signals and calls vfork, or fork where sharing memory is not safe. The
 * child sets up its signals, descriptors, directory and user, and calls exec. If any of that fails,
 * it writes the errno to a close-on-exec pipe. The parent reads that pipe: end of file means
 * success.
 *
 * After vfork the child shares the parent's memory, and the parent's other threads keep running. So
 * the child writes only to its own stack and to `sources`, takes no lock (so no malloc), and never
 * runs one of the parent's signal handlers. Its functions return 0 or a positive errno. */
#include "io/launch.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/seccomp.h"

enum { STANDARD_SIGNALS = 32, CHANGES_IDENTITY = RONDO_SPAWN_SET_UID | RONDO_SPAWN_SET_GID };

typedef struct plan {
  const rondo_spawn_options *options;
  const char *file;
  char *const *argv, *const *env;
  int *sources;
  int count;
  int error_pipe; /* the write end of the pipe for the errno */
} plan;

/* Gives each signal its default action, except that an ignored real-time signal stays ignored. */
static void reset_signals(void) {
  const struct sigaction default_action = {.sa_handler = SIG_DFL};
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction present;
    if (signal < STANDARD_SIGNALS ||
        (!sigaction(signal, NULL, &present) && present.sa_handler != SIG_DFL &&
         present.sa_handler != SIG_IGN))
      sigaction(signal, &default_action, NULL);
  }
}

static int open_dev_null_as(int target) {
  close(target);
  int fd = open("/dev/null", target == STDIN_FILENO ? O_RDONLY : O_RDWR);
  if (fd < 0 || dup2(fd, target) < 0) return errno;
  if (fd != target) close(fd);
  return 0;
}

static int place_descriptor(int source, int target) {
  if (source == LAUNCH_KEEP) return 0;
  if (source == LAUNCH_DEV_NULL) return open_dev_null_as(target);
  if ((source == target ? fcntl(target, F_SETFD, 0) : dup2(source, target)) < 0) return errno;
  /* Programs expect their standard streams to block. */
  if (target <= STDERR_FILENO) fcntl(target, F_SETFL, fcntl(target, F_GETFL) & ~O_NONBLOCK);
  return 0;
}

/* Targets are filled in rising order, which would overwrite a source that is lower than its target.
 * So such a source is first duplicated to above all targets. */
static int place_descriptors(int *sources, int count) {
  for (int target = 0; target < count; target++) {
    if (sources[target] < 0 || sources[target] >= target) continue;
    sources[target] = fcntl(sources[target], F_DUPFD_CLOEXEC, count);
    if (sources[target] < 0) return errno;
  }
  int error = 0;
  for (int target = 0; target < count && !error; target++)
    error = place_descriptor(sources[target], target);
  return error;
}

static int change_identity(const rondo_spawn_options *options) {
  if (!(options->flags & CHANGES_IDENTITY)) return 0;
  if (setgroups(0, NULL) && errno != EPERM) return errno;
  if ((options->flags & RONDO_SPAWN_SET_GID) && setgid(options->gid)) return errno;
  if ((options->flags & RONDO_SPAWN_SET_UID) && setuid(options->uid)) return errno;
  return 0;
}

/* A script without "#!" gives ENOEXEC, and execvpe then runs it with the shell. It gets "./" before
 * a name without a slash, or it would search the parent's PATH. The caller leaves room for those
 * two characters before `path`. */
static int execute_path(const plan *plan, char *path) {
  execve(path, plan->argv, plan->env);
  if (errno != ENOEXEC) return errno;
  if (!strchr(path, '/')) {
    *--path = '/';
    *--path = '.';
  }
  execvpe(path, plan->argv, plan->env);
  return errno;
}

static int execute_in(const plan *plan, const char *directory, size_t length) {
  char room[2 + PATH_MAX];
  size_t name_size = strlen(plan->file) + 1;
  if (length + 1 + name_size > PATH_MAX) return length ? ENOENT : ENAMETOOLONG;
  char *path = room + 2;
  char *end = mempcpy(path, directory, length);
  if (length) *end++ = '/';
  memcpy(end, plan->file, name_size);
  return execute_path(plan, path);
}

static const char *search_path(char *const *env) {
  for (; env && *env; env++)
    if (!strncmp(*env, "PATH=", strlen("PATH="))) return *env + strlen("PATH=");
  return "/bin:/usr/bin";
}

static bool means_not_here(int error) {
  return error == ENOENT || error == ENOTDIR || error == ESTALE || error == ENODEV ||
         error == ETIMEDOUT;
}

/* Searches as execvp(3) would in the child's environment. */
static int execute(const plan *plan) {
  if (!plan->file[0]) return ENOENT;
  if (strchr(plan->file, '/')) return execute_in(plan, "", 0);
  if (strlen(plan->file) > NAME_MAX) return ENAMETOOLONG;
  bool denied = false;
  for (const char *directory = search_path(plan->env);;) {
    size_t length = strcspn(directory, ":");
    int error = execute_in(plan, directory, length);
    if (error == EACCES)
      denied = true;
    else if (!means_not_here(error))
      return error;
    if (!directory[length]) return denied ? EACCES : error;
    directory += length + 1;
  }
}

static int become_program(const plan *plan) {
  const rondo_spawn_options *options = plan->options;
  reset_signals();
  if (options->flags & RONDO_SPAWN_DETACHED) setsid();
  int error = place_descriptors(plan->sources, plan->count);
  if (!error && options->cwd && chdir(options->cwd)) error = errno;
  if (!error) error = change_identity(options);
  if (error) return error;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  return execute(plan);
}

/* Not inlined: after vfork, the child must not write to the stack frame that the parent resumes. */
__attribute__((noinline, noreturn)) static void run_child(const plan *plan) {
  int error = become_program(plan);
  _exit(write(plan->error_pipe, &error, sizeof error) < 0 ? 126 : 127);
}

/* A child that changes its user must not share the parent's memory. That would disable the parent's
 * core dumps, and the other user could freeze the parent by stopping the child before its exec. */
__attribute__((noinline)) static pid_t start_child(const plan *plan) {
  pid_t pid;
  if (plan->options->flags & (RONDO_SPAWN_FORK | CHANGES_IDENTITY) || !seccomp_allows(CALLS_VFORK))
    pid = fork();
  else
    pid = vfork();           // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (!pid) run_child(plan); // NOLINT(clang-analyzer-unix.Vfork)
  return pid < 0 ? -errno : pid;
}

/* Puts the write end at `lowest` or above, so that placing the child's descriptors cannot close it.
 */
static int open_error_pipe(int ends[2], int lowest) {
  if (pipe2(ends, O_CLOEXEC)) return -errno;
  if (ends[1] >= lowest) return 0;
  int low = ends[1];
  ends[1] = fcntl(low, F_DUPFD_CLOEXEC, lowest);
  int error = ends[1] < 0 ? -errno : 0;
  close(low);
  if (error) close(ends[0]);
  return error;
}

/* vfork returns slightly before exec closes the child's copies of the parent's descriptors. Waiting
 * for the pipe to close covers that gap, so a port that the parent closes next is really free. */
static pid_t wait_for_exec(pid_t pid, int error_pipe) {
  int error = 0;
  if (TEMP_FAILURE_RETRY(read(error_pipe, &error, sizeof error)) <= 0) return pid;
  (void)TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
  return -error;
}

pid_t launch(const rondo_spawn_options *options, int *sources, int count) {
  int error_pipe[2];
  int error = open_error_pipe(error_pipe, count);
  if (error) return error;
  const plan plan = {
      .options = options,
      .file = options->file ? options->file : options->argv[0],
      .argv = (char *const *)options->argv,
      .env = options->env ? (char *const *)options->env : environ,
      .sources = sources,
      .count = count,
      .error_pipe = error_pipe[1],
  };

  assert(plan.error_pipe >= count);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t pid = start_child(&plan);
  pthread_sigmask(SIG_SETMASK, &before, NULL);

  close(error_pipe[1]);
  if (pid > 0) pid = wait_for_exec(pid, error_pipe[0]);
  close(error_pipe[0]);
  return pid;
}
