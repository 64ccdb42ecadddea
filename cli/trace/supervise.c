#include "supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../message.h"

/* What the reporter is told, in this order. */
typedef struct news {
  enum { STARTING, NOT_STARTED, ENDED } what;
  ending end;
} news;

static void tell(int fd, news news) {
  if (write(fd, &news, sizeof news) < 0) return; /* The reporter is gone, and has said why. */
}

/* In a session of its own, no signal for the command's group reaches it. If the pipe ends without
 * the last news, the supervisor was killed, and the command with it. */
static _Noreturn void run_reporter(int fd, const sigset_t *mask, report_fn report, void *context) {
  setsid();
  signal(SIGPIPE, SIG_IGN);
  sigprocmask(SIG_SETMASK, mask, NULL);
  news last = {.what = NOT_STARTED};
  for (news next; read(fd, &next, sizeof next) == sizeof next;) {
    last = next;
    if (last.what != STARTING) break;
  }
  if (last.what == STARTING) last.end = (ending){last.end.pid, SIGKILL, rondo_clock()};
  exit(report(context, last.what == NOT_STARTED ? NULL : &last.end));
}

static _Noreturn void run_command(const launch *command, int fd, const sigset_t *mask,
                                  pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_OWN_FAILURE);
  tell(fd, (news){STARTING, {.pid = getpid()}});
  sigprocmask(SIG_SETMASK, mask, NULL);
  int status = launch_exec(command);
  tell(fd, (news){.what = NOT_STARTED});
  _exit(status);
}

/* Job control stops and resumes this process along with the command. */
static sigset_t signals_to_pass_on(void) {
  sigset_t set;
  sigfillset(&set);
  sigdelset(&set, SIGTSTP);
  sigdelset(&set, SIGTTIN);
  sigdelset(&set, SIGTTOU);
  return set;
}

/* What the terminal sends, or the command itself, has gone to the whole group; but a hang-up goes
 * to a session's leader alone. */
static int wait_passing_signals(pid_t child, const sigset_t *signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info;
    int signal = sigwaitinfo(signals, &info);
    if (signal < 0 || signal == SIGCHLD) continue;
    bool sent = info.si_code <= 0 && info.si_pid != child;
    if (sent || (signal == SIGHUP && getsid(0) == getpid())) kill(child, signal);
  }
  return status;
}

static int end_as(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  int number = WTERMSIG(status);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  prctl(PR_SET_DUMPABLE, 0);
  signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  return 128 + number;
}

static int cannot_start(void) {
  return complain(EXIT_OWN_FAILURE, "cannot start a process: %s", strerror(errno));
}

int supervise(const launch *command, report_fn report, void *context) {
  sigset_t signals = signals_to_pass_on(), mask;
  sigprocmask(SIG_BLOCK, &signals, &mask);
  void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
  int ends[2];
  pid_t self = getpid(), reporter = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (reporter < 0) {
    int status = cannot_start();
    report(context, NULL);
    return status;
  }
  close(ends[reporter ? 0 : 1]);
  if (!reporter) run_reporter(ends[0], &mask, report, context);

  pid_t child = fork();
  if (!child) {
    signal(SIGCHLD, on_child);
    run_command(command, ends[1], &mask, self);
  }
  int status = child < 0 ? W_EXITCODE(cannot_start(), 0) : wait_passing_signals(child, &signals);
  if (child > 0) tell(ends[1], (news){ENDED, {child, status, rondo_clock()}});
  close(ends[1]);
  int reported = wait_passing_signals(reporter, &signals);
  if (status || !reported) return end_as(status);
  return WIFEXITED(reported) ? WEXITSTATUS(reported) : EXIT_OWN_FAILURE;
}
