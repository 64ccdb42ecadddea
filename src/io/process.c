#include <rondo/process.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/options.h"
#include "io/child_stdio.h"
#include "io/schedule_hooks.h"
#include "io/signal_waiter.h"
#include "loop/dispatch.h"
#include "loop/handle.h"

enum {
  KNOWN_FLAGS = RONDO_SPAWN_DETACHED | RONDO_SPAWN_SET_UID | RONDO_SPAWN_SET_GID | RONDO_SPAWN_FORK
};

/* Apart from its handle, which may be closed long before the child ends. */
typedef struct child {
  list link;
  struct process *owner; /* NULL once the handle is closed */
  pid_t pid;
  bool collected;
  int code, signal;
} child;

typedef struct process {
  rondo_handle handle;
  child *child; /* from the start until the exit's callback */
  pid_t pid;
  rondo_exit_fn exited;
  void *context;
} process;

typedef struct children {
  list running;         /* in the order they were started */
  signal_waiter waiter; /* on SIGCHLD, while any is running */
  task collect;         /* without a signal: after a fork, or when a schedule releases an exit */
} children;

static children *children_of(rondo_loop *loop) { return loop->services[SERVICE_PROCESSES].state; }

static void stop_waiting_if_childless(rondo_loop *loop) {
  children *state = children_of(loop);
  if (list_empty(&state->running)) signal_waiter_stop(loop, &state->waiter);
}

static void deliver_exit(rondo_loop *loop, child *ended) {
  process *owner = ended->owner;
  int code = ended->code, signal = ended->signal;
  free(ended);
  if (!owner) return;
  owner->child = NULL;
  handle_set_active(&owner->handle, false);
  if (owner->exited)
    DISPATCH(loop, RONDO_KIND_PROCESS, owner->handle.from, owner->exited, owner->context,
             &owner->handle, code, signal);
}

static bool collect(rondo_loop *loop, child *child) {
  int status;
  pid_t found = waitpid(child->pid, &status, WNOHANG);
  if (found < 0) {
    /* libuv never reports a child that somebody else has collected. */
    child->collected = !(loop->flags & RONDO_LOOP_LIBUV_RULES);
    child->code = -ECHILD;
  } else if (found && !WIFSTOPPED(status)) {
    child->collected = true;
    child->code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }
  return child->collected;
}

/* One SIGCHLD may stand for many children, so each is asked. */
static void collect_all(rondo_loop *loop) {
  list *running = &children_of(loop)->running;
  list ended;
  list_init(&ended);
  for (list *node = running->next, *next; node != running; node = next) {
    next = node->next;
    child *each = CONTAINER_OF(node, child, link);
    if ((io_hooks && io_hooks->holds_exit(loop, each->pid)) || !collect(loop, each)) continue;
    list_remove(node);
    list_append(&ended, node);
  }
  for (list *node; (node = list_shift(&ended));)
    deliver_exit(loop, CONTAINER_OF(node, child, link));
  stop_waiting_if_childless(loop);
}

static void on_child_signal(rondo_loop *loop, signal_waiter *waiter) {
  (void)waiter;
  collect_all(loop);
}

static void run_collect(rondo_loop *loop, task *task) {
  (void)task;
  collect_all(loop);
}

static int start_service(rondo_loop *loop, void *state_pointer) {
  (void)loop;
  children *state = state_pointer;
  list_init(&state->running);
  state->waiter.caught = on_child_signal;
  /* A program's own SIGCHLD callback may wait for any child, and would take ours. */
  state->waiter.first = true;
  task_init(&state->collect, run_collect);
  return 0;
}

static int revive_service(rondo_loop *loop, void *state_pointer) {
  children *state = state_pointer;
  if (!list_empty(&state->running)) task_defer(loop, &state->collect);
  return 0;
}

static void stop_service(rondo_loop *loop, void *state_pointer) {
  children *state = state_pointer;
  task_cancel(&state->collect);
  signal_waiter_stop(loop, &state->waiter);
  for (list *node = state->running.next, *next; node != &state->running; node = next) {
    next = node->next;
    child *left = CONTAINER_OF(node, child, link);
    collect(loop, left);
    free(left);
  }
}

static const service_type process_service = {
    .slot = SERVICE_PROCESSES,
    .size = sizeof(children),
    .start = start_service,
    .revive = revive_service,
    .stop = stop_service,
};

static void stop(rondo_handle *handle) {
  process *self = (process *)handle;
  child *child = self->child;
  handle_set_active(handle, false);
  if (!child) return;
  self->child = NULL;
  child->owner = NULL;
  /* A libuv program may wait for the child of a closed handle itself. */
  if (!(handle->loop->flags & RONDO_LOOP_LIBUV_RULES)) return;
  list_remove(&child->link);
  free(child);
  stop_waiting_if_childless(handle->loop);
}

static const handle_type process_type = {
    .kind = RONDO_KIND_PROCESS,
    .size = sizeof(process),
    .stop = stop,
};

int rondo_process_create(rondo_loop *loop, rondo_handle **child, rondo_exit_fn exited,
                         void *context) {
  int error = child ? loop_check(loop) : -EINVAL;
  if (error) return error;
  process *self = handle_create(loop, &process_type);
  if (!self) return -ENOMEM;
  self->exited = exited;
  self->context = context;
  *child = &self->handle;
  return 0;
}

static int read_options(rondo_spawn_options *options, const rondo_spawn_options *given) {
  int error = options_read(options, sizeof *options, given);
  if (error) return error;
  bool names_program = options->file || (options->argv && options->argv[0]);
  return names_program && !(options->flags & ~(unsigned)KNOWN_FLAGS) ? 0 : -EINVAL;
}

/* The wait for SIGCHLD begins first, so that the quickest exit is heard. */
static pid_t launch_watched(rondo_loop *loop, const rondo_spawn_options *options) {
  int error = service_start(loop, &process_service);
  if (!error) error = signal_waiter_start(loop, &children_of(loop)->waiter, SIGCHLD, false);
  if (error) return error;
  pid_t pid = launch_with_stdio(loop, options);
  if (pid < 0) stop_waiting_if_childless(loop);
  return pid;
}

int rondo_process_start(rondo_handle *handle, const rondo_spawn_options *given) {
  rondo_spawn_options options;
  int error = handle_check(handle, &process_type);
  if (!error) error = read_options(&options, given);
  if (error) return error;
  process *self = (process *)handle;
  if (self->pid) return -EALREADY;
  const char *file_alone[] = {options.file, NULL};
  if (!options.argv) options.argv = file_alone;

  child *started = malloc(sizeof *started);
  char **env = io_hooks ? io_hooks->environment(&options) : NULL;
  if (env) options.env = (const char *const *)env;
  pid_t pid = started ? launch_watched(handle->loop, &options) : -ENOMEM;
  free(env);
  if (pid < 0) {
    free(started);
    return pid;
  }
  *started = (child){.owner = self, .pid = pid};
  list_append(&children_of(handle->loop)->running, &started->link);
  if (io_hooks) io_hooks->after_spawn(handle->loop, pid, &children_of(handle->loop)->collect);
  self->child = started;
  self->pid = pid;
  origin_replace(handle->loop, &handle->from, RONDO_KIND_PROCESS);
  handle_set_active(handle, true);
  return 0;
}

int rondo_spawn(rondo_loop *loop, rondo_handle **child, const rondo_spawn_options *options,
                rondo_exit_fn exited, void *context) {
  rondo_handle *made;
  int error = child ? rondo_process_create(loop, &made, exited, context) : -EINVAL;
  if (error) return error;
  error = rondo_process_start(made, options);
  if (error)
    handle_discard(made);
  else
    *child = made;
  return error;
}

int rondo_process_kill(rondo_handle *child, int signal) {
  int error = handle_check(child, &process_type);
  if (error) return error;
  const process *self = (process *)child;
  if (!self->child || self->child->collected) return -ESRCH;
  if (io_hooks) return io_hooks->kill(self->pid, signal);
  return kill(self->pid, signal) ? -errno : 0;
}

pid_t rondo_process_pid(const rondo_handle *child) {
  int error = handle_check(child, &process_type);
  if (error) return error;
  pid_t pid = ((const process *)child)->pid;
  return pid ? pid : -ESRCH;
}
