/* uv_loop_t: a shell around a rondo loop, and the list of its handles. */
#include <errno.h>
#include <limits.h>
#include <rondo/private/layer.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "handle.h"
#include "host.h"
#include "queue.h"
#include "role.h"

enum { FIRST_WITH_TIMERS_LAST = 0x012d00 };
enum { LOOP_COUNTS_IDLE_TIME = 1 };

static uv_loop_t default_loop;
static bool has_default_loop;

/* A program can do nothing about these, and Node would only abort without a word. */
static void exit_unless_usable(void) {
  int error = rondo_backend_probe(RONDO_BACKEND_AUTO);
  if (error == -EINVAL)
    fprintf(stderr, "rondo: RONDO_BACKEND is \"%s\"; use uring or epoll\n",
            getenv("RONDO_BACKEND"));
  else if (error == -EPERM || error == -ENOSYS)
    fprintf(stderr, "rondo: io_uring is not to be had here (%s); use --backend epoll\n",
            strerrorname_np(-error));
  else if (error == -ENOMEM)
    fputs("rondo: io_uring needs more locked memory than ulimit -l allows; use --backend epoll\n",
          stderr);
  else
    return;
  exit(1);
}

int uv_loop_init(uv_loop_t *loop) {
  if (!host_is_attached(__builtin_return_address(0), false)) return HOSTS_OWN(uv_loop_init)(loop);
  rondo_loop_options options = {.size = sizeof options, .flags = RONDO_LOOP_LIBUV_RULES};
  if (host_version() < FIRST_WITH_TIMERS_LAST) options.flags |= RONDO_LOOP_TIMERS_FIRST;
  options.flags |= role_flags();
  rondo_loop *counterpart;
  int error = rondo_loop_create(&counterpart, &options);
  if (error) {
    exit_unless_usable();
    return error;
  }
  error = rondo_signal_reserve(counterpart);
  if (error) {
    rondo_loop_destroy(counterpart);
    return error;
  }
  *loop = (uv_loop_t){.data = loop->data, .internal_fields = counterpart, .backend_fd = -1};
  queue_init(queue_of(&loop->handle_queue));
  rondo_loop_count_in(counterpart, &loop->active_handles, &loop->active_reqs.count);
  return 0;
}

/* For the agent: NULL if the process has kept its own loop. */
RONDO_API rondo_loop *rondo_loop_behind(uv_loop_t *loop) {
  return host_is_attached(NULL, false) ? inner_loop(loop) : NULL;
}

int uv_loop_close(uv_loop_t *loop) {
  if (!queue_empty(queue_of(&loop->handle_queue))) return UV_EBUSY;
  int error = inner_loop(loop) ? rondo_loop_destroy(inner_loop(loop)) : 0;
  if (error) return error;
  loop->internal_fields = NULL;
  if (loop == &default_loop) has_default_loop = false;
  return 0;
}

uv_loop_t *uv_default_loop(void) {
  if (!host_is_attached(__builtin_return_address(0), false)) return HOSTS_OWN(uv_default_loop)();
  if (!has_default_loop) has_default_loop = uv_loop_init(&default_loop) == 0;
  return has_default_loop ? &default_loop : NULL;
}

uv_loop_t *uv_loop_new(void) {
  uv_loop_t *loop = host_calloc(1, sizeof *loop);
  if (!loop || uv_loop_init(loop) == 0) return loop;
  host_free(loop);
  return NULL;
}

void uv_loop_delete(uv_loop_t *loop) {
  uv_loop_close(loop);
  if (loop != &default_loop) host_free(loop);
}

int uv_loop_configure(uv_loop_t *loop, uv_loop_option option, ...) {
  if (option == UV_METRICS_IDLE_TIME) loop->flags |= LOOP_COUNTS_IDLE_TIME;
  /* Node asks this of the loops that run JavaScript, and of no other. */
  if (option == UV_METRICS_IDLE_TIME) role_assign(inner_loop(loop));
  if (option == UV_METRICS_IDLE_TIME || (int)option == (int)UV_LOOP_USE_IO_URING_SQPOLL) return 0;
  if (option != UV_LOOP_BLOCK_SIGNAL) return UV_ENOSYS;
  va_list arguments;
  va_start(arguments, option);
  int signal = va_arg(arguments, int);
  va_end(arguments);
  return signal == SIGPROF ? rondo_loop_block_signal(inner_loop(loop), signal) : UV_EINVAL;
}

int uv_loop_fork(uv_loop_t *loop) { return rondo_loop_revive(inner_loop(loop)); }

int uv_run(uv_loop_t *loop, uv_run_mode mode) {
  rondo_loop *counterpart = inner_loop(loop);
  int alive = mode == UV_RUN_DEFAULT ? rondo_run(counterpart)
                                     : rondo_run_turn(counterpart, mode == UV_RUN_ONCE);
  __atomic_store_n(&loop->stop_flag, 0, __ATOMIC_RELAXED);
  if (alive >= 0) return alive;
  fprintf(stderr, "rondo: uv_run: %s\n",
          alive == -EPERM ? "another thread is running this loop" : strerror(-alive));
  abort();
}

/* Programs call this from other threads too. The field is only for them to read. */
void uv_stop(uv_loop_t *loop) {
  __atomic_store_n(&loop->stop_flag, 1, __ATOMIC_RELAXED);
  rondo_stop(inner_loop(loop));
}

int uv_loop_alive(const uv_loop_t *loop) { return rondo_loop_alive(inner_loop(loop)); }

uint64_t uv_now(const uv_loop_t *loop) { return rondo_now(inner_loop(loop)) / RONDO_MILLISECOND; }

void uv_update_time(uv_loop_t *loop) { rondo_update_now(inner_loop(loop)); }

uint64_t uv_hrtime(void) { return rondo_clock(); }

int uv_backend_fd(const uv_loop_t *loop) { return rondo_loop_fd(inner_loop(loop)); }

int uv_backend_timeout(const uv_loop_t *loop) {
  rondo_time timeout = rondo_loop_timeout(inner_loop(loop));
  if (timeout == RONDO_NEVER) return -1;
  return timeout / RONDO_MILLISECOND > INT_MAX ? INT_MAX : (int)(timeout / RONDO_MILLISECOND);
}

uint64_t uv_metrics_idle_time(uv_loop_t *loop) {
  return loop->flags & LOOP_COUNTS_IDLE_TIME ? rondo_loop_idle_time(inner_loop(loop)) : 0;
}

int uv_metrics_info(uv_loop_t *loop, uv_metrics_t *out) {
  rondo_metrics metrics = {.size = sizeof metrics};
  rondo_loop_metrics(inner_loop(loop), &metrics);
  *out = (uv_metrics_t){.loop_count = metrics.turns,
                        .events = metrics.events,
                        .events_waiting = metrics.events_waiting};
  return 0;
}

void uv_library_shutdown(void) { rondo_pool_shutdown(); }
