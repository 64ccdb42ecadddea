/* Until it executes the program, the child usually shares the parent's memory. So it writes only to
 * its own stack and to `sources`, takes no lock, and runs none of the parent's signal handlers. */
#include "io/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STANDARD_SIGNALS = 32, CHANGES_IDENTITY = RONDO_SPAWN_SET_UID | RONDO_SPAWN_SET_GID };

typedef struct plan {
  const rondo_spawn_options *options;
  const char *file;
  char *const *argv, *const *env;
  int *sources;
  int count;
  int report; /* a pipe that gets an errno, or that a successful exec closes */
} plan;

/* A real-time signal that is ignored stays so. */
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

/* Targets are filled in rising order, so a source below its target moves out of the way first. */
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

/* execvpe hands a script without "#!" to the shell, but would search the parent's PATH for a name
 * without a slash. `path` has room for two more characters in front. */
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

/* Not inlined, so that the child leaves the frame alone in which its parent goes on. */
__attribute__((noinline, noreturn)) static void run_child(const plan *plan) {
  int error = become_program(plan);
  _exit(write(plan->report, &error, sizeof error) < 0 ? 126 : 127);
}

/* A child of another user must not share memory: it would make its parent undumpable, and that user
 * could freeze the parent by stopping it. */
__attribute__((noinline)) static pid_t start_child(const plan *plan) {
  pid_t pid;
  if (plan->options->flags & (RONDO_SPAWN_FORK | CHANGES_IDENTITY))
    pid = fork();
  else
    pid = vfork();           // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (!pid) run_child(plan); // NOLINT(clang-analyzer-unix.Vfork)
  return pid < 0 ? -errno : pid;
}

/* The write end lies above the child's descriptors, so that none of them replaces it. */
static int open_report(int ends[2], int lowest) {
  if (pipe2(ends, O_CLOEXEC)) return -errno;
  if (ends[1] >= lowest) return 0;
  int low = ends[1];
  ends[1] = fcntl(low, F_DUPFD_CLOEXEC, lowest);
  int error = ends[1] < 0 ? -errno : 0;
  close(low);
  if (error) close(ends[0]);
  return error;
}

/* vfork returns a little before exec closes the child's copies of the parent's descriptors. The end
 * of the pipe comes with that, so a port that the parent closes next is free. */
static pid_t await_program(pid_t pid, int report) {
  int error = 0;
  if (TEMP_FAILURE_RETRY(read(report, &error, sizeof error)) <= 0) return pid;
  (void)TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
  return -error;
}

pid_t launch(const rondo_spawn_options *options, int *sources, int count) {
  int report[2];
  int error = open_report(report, count);
  if (error) return error;
  const plan plan = {
      .options = options,
      .file = options->file ? options->file : options->argv[0],
      .argv = (char *const *)options->argv,
      .env = options->env ? (char *const *)options->env : environ,
      .sources = sources,
      .count = count,
      .report = report[1],
  };

  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t pid = start_child(&plan);
  pthread_sigmask(SIG_SETMASK, &before, NULL);

  close(report[1]);
  if (pid > 0) pid = await_program(pid, report[0]);
  close(report[0]);
  return pid;
}
