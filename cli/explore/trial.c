#include "trial.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <rondo/private/tools.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../message.h"
#include "../schedule.h"
#include "../tests/records.h"
#include "../trace/growth.h"
#include "verdicts.h"

enum { PIPE_SIZE = 1 << 20, READ_SIZE = 1 << 16, LOOK_MS = 50, EXIT_HUNG = 124 };

/* For a world in which nothing can happen, and for children that outlive the command. */
#define GRACE (500 * RONDO_MILLISECOND)

static volatile sig_atomic_t interruption;

static void note_signal(int signal) { interruption = signal; }

void trials_catch_signals(void) {
  const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
  signal(SIGCHLD, SIG_DFL);
}

int trials_interrupted(void) { return interruption; }

static rondo_time real_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (rondo_time)time.tv_sec * RONDO_SECOND + (rondo_time)time.tv_nsec;
}

/* Only a file can give every run the same input. */
static int open_input(void) {
  struct stat input;
  bool is_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
  return open(is_file ? "/proc/self/fd/0" : "/dev/null", O_RDONLY | O_CLOEXEC);
}

/* In a session of its own, Ctrl-C does not reach it, and all of it can be ended at once. */
static _Noreturn void become_command(const launch *command, int out, int err) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  dup2(open_input(), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  _exit(launch_exec(command));
}

/* A large pipe spares the command waits that depend on how busy this process is. */
static int open_output(output *output) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) < 0) return -1;
  fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
  output->fd = ends[0];
  return ends[1];
}

static void close_if_open(int *fd) {
  if (*fd >= 0) close(*fd);
  *fd = -1;
}

int trial_start(trial *trial, const launch *command, const rondo_schedule *schedule, unsigned flags,
                limits limits) {
  *trial = (struct trial){.out.fd = -1, .err.fd = -1, .pid_fd = -1, .limits = limits};
  trial->is_usual = schedule->strategy == RONDO_STRATEGY_USUAL && !schedule->decision_count;
  int status = schedule_create_world(&trial->world, schedule, flags);
  if (status) return status;
  trial->began = trial->progressed = real_now();
  status = records_create(&trial->records_path);
  if (status) {
    trial_free(trial);
    return status;
  }
  int out = open_output(&trial->out), err = open_output(&trial->err);
  trial->pid = out >= 0 && err >= 0 ? fork() : -1;
  if (!trial->pid) become_command(command, out, err);
  if (trial->pid > 0) trial->pid_fd = (int)syscall(SYS_pidfd_open, trial->pid, 0);
  int error = errno;
  close_if_open(&out);
  close_if_open(&err);
  if (trial->pid > 0) return 0;
  trial_free(trial);
  return complain(EXIT_OWN_FAILURE, "cannot start a run: %s; try fewer --jobs", strerror(error));
}

static void read_output(output *output) {
  char bytes[READ_SIZE];
  ssize_t size = read(output->fd, bytes, sizeof bytes);
  if (size == 0 || (size < 0 && errno != EINTR)) close_if_open(&output->fd);
  if (size <= 0) return;
  output->total += (uint64_t)size;
  for (ssize_t i = 0; i < size; i++) {
    output->sum = (output->sum ^ (unsigned char)bytes[i]) * 0x100000001b3 + 1;
    output->lines += bytes[i] == '\n';
  }
  size_t kept = MAX_OUTPUT - output->size < (size_t)size ? MAX_OUTPUT - output->size : (size_t)size;
  output->bytes = grown(output->bytes, &output->capacity, output->size + kept + 1, 1);
  memcpy(output->bytes + output->size, bytes, kept);
  output->size += kept;
}

static bool is_under_way(const trial *trial) { return trial->pid > 0 && !trial->done; }

/* A runner that is told to bail leaves tests unfinished too, through no fault of theirs. */
static void read_verdicts(trial *trial) {
  trial->records = records_take(trial->records_path);
  trial->records_path = NULL;
  trial->verdicts = verdicts_from(trial->records, NULL);
  if (trial->hung || (trial->code && !verdicts_have_failure(trial->verdicts, true))) {
    json_decref(trial->verdicts);
    trial->verdicts =
        verdicts_from(trial->records, trial->hung ? "It never ended, and the run was taken for hung"
                                                  : "Its process ended before it did");
  }
  trial->has_failed_test = verdicts_have_failure(trial->verdicts, false);
}

/* The group's id is still the command's until it is collected here. */
static void finish(trial *trial) {
  kill(-trial->pid, SIGKILL);
  kill(trial->pid, SIGKILL);
  int status = 0;
  while (waitpid(trial->pid, &status, 0) < 0 && errno == EINTR) continue;
  trial->signal = WIFSIGNALED(status) && !trial->hung ? WTERMSIG(status) : 0;
  trial->code = trial->hung ? EXIT_HUNG : trial->signal ? 128 + trial->signal : WEXITSTATUS(status);
  if (!trial->hung) rondo_world_set_status(trial->world, trial->code);
  trial->taken = real_now() - trial->began;
  trial->done = true;
  rondo_world_end(trial->world);
  read_verdicts(trial);
  close_if_open(&trial->out.fd);
  close_if_open(&trial->err.fd);
  close_if_open(&trial->pid_fd);
}

static bool has_hung(trial *trial, rondo_time now) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(trial->world, &run);
  uint64_t progress = run.steps + trial->out.total + trial->err.total;
  if (progress != trial->progress) {
    trial->progressed = now;
    trial->elapsed_at_progress = run.elapsed;
  }
  rondo_time silence = now - trial->progressed;
  bool spins = (run.elapsed - trial->elapsed_at_progress) / 2 > silence;
  if (progress != trial->progress || !run.stuck) trial->stuck_since = now;
  trial->progress = progress;
  trial->stuck = run.stuck && trial->stuck_since && now - trial->stuck_since > 2 * GRACE;
  uint64_t steps = run.steps + trial->out.lines + trial->err.lines;
  return trial->stuck || now - trial->began > trial->limits.total ||
         silence > (spins ? trial->limits.spin : trial->limits.silence) ||
         (trial->limits.steps && steps > trial->limits.steps);
}

static void review(trial *trial) {
  rondo_time now = real_now();
  siginfo_t end = {0};
  if (!trial->exited && waitid(P_PID, (id_t)trial->pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      end.si_pid) {
    trial->exited = now;
    close_if_open(&trial->pid_fd);
  }
  bool drained = trial->out.fd < 0 && trial->err.fd < 0;
  trial->hung = !trial->exited && has_hung(trial, now);
  if (trial->hung || (trial->exited && (drained || now - trial->exited > GRACE))) finish(trial);
}

void trials_advance(trial *trials, size_t count) {
  struct pollfd *waits = grown(NULL, &(size_t){0}, 3 * count, sizeof *waits);
  for (size_t i = 0; i < count; i++) {
    const int fds[] = {trials[i].out.fd, trials[i].err.fd, trials[i].pid_fd};
    for (size_t j = 0; j < 3; j++)
      waits[3 * i + j] = (struct pollfd){is_under_way(&trials[i]) ? fds[j] : -1, POLLIN, 0};
  }
  poll(waits, 3 * count, LOOK_MS);
  for (size_t i = 0; i < count; i++) {
    if (waits[3 * i].revents) read_output(&trials[i].out);
    if (waits[3 * i + 1].revents) read_output(&trials[i].err);
    bool has_more = waits[3 * i].revents & POLLIN || waits[3 * i + 1].revents & POLLIN;
    bool is_recent = trials[i].exited && real_now() - trials[i].exited < 10 * GRACE;
    if (is_under_way(&trials[i]) && !(has_more && is_recent)) review(&trials[i]);
  }
  free(waits);
}

int trial_run(trial *trial, const launch *command, const rondo_schedule *schedule, unsigned flags,
              limits limits) {
  int status = trial_start(trial, command, schedule, flags, limits);
  while (!status && !trial->done && !interruption) trials_advance(trial, 1);
  return status;
}

char *trial_token(const trial *trial) {
  static rondo_schedule schedule;
  rondo_world_get_schedule(trial->world, &schedule);
  return rondo_schedule_token(&schedule);
}

unsigned trial_marks(const trial *trial) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(trial->world, &run);
  return run.marks;
}

void trial_free(trial *trial) {
  if (!trial->began) return;
  if (is_under_way(trial)) finish(trial);
  close_if_open(&trial->out.fd);
  close_if_open(&trial->err.fd);
  json_decref(records_take(trial->records_path));
  json_decref(trial->records);
  json_decref(trial->verdicts);
  free(trial->out.bytes);
  free(trial->err.bytes);
  rondo_world_destroy(trial->world);
  *trial = (struct trial){0};
}
