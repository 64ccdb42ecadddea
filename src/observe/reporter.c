/* A loop can be read only on its own thread, but a signal may arrive on any. So the handlers only
 * set a bit in the `requests` of each loop's reporter, and wake the loop. The loop's thread serves
 * the request before its next callback or phase.
 *
 * SIGINT and SIGTERM would end the process first. interruption.c delays that, and the last loop to
 * have reported ends the process by the same signal.
 *
 * `lock` protects changes to the list of reporters, and `stats`. Handlers walk the list without it,
 * so a reporter is freed only once `handlers_running` has been 0 after its removal. */
#include "observe/reporter.h"

#include <assert.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <rondo/guard.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/signal_handler.h"
#include "loop/loop.h"
#include "observe/engine.h"
#include "observe/interruption.h"
#include "observe/stats.h"

/* How long an interrupted process lasts: for a loop to wake, for a callback to end, and to report.
 */
#define TIME_TO_WAKE RONDO_SECOND
#define TIME_TO_RETURN (500 * RONDO_MILLISECOND)
#define TIME_TO_REPORT (3 * RONDO_SECOND)

enum { ASKED = 1 << 0, INTERRUPTED = 1 << 1 };

typedef struct reporter {
  observer observer;
  _Atomic(struct reporter *) next;
  rondo_loop *loop;
  bool stats;
  int list_signal;
  char *list_file;
  unsigned forks;            /* fork_count in the process that last ran the loop */
  atomic_bool takes_signals; /* it has begun to run */
  atomic_uint requests;
} reporter;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Handlers walk this without the lock, with the same orders as in io/signal_handler.c. */
static _Atomic(reporter *) reporters;
static atomic_uint handlers_running;

static bool is_running(const reporter *it) {
  void *runner = atomic_load(&it->loop->runner);
  return it->takes_signals && it->loop->forks == fork_count && runner && runner != RUNNER_EMBEDDER;
}

static void post_request(reporter *it, unsigned requests) {
  it->requests |= requests;
  inbox_post(&it->loop->inbox, INBOX_WAKEUPS);
}

static rondo_time time_needed(const reporter *it) {
  return atomic_load(&it->loop->poller.idle) & 1 ? TIME_TO_WAKE : TIME_TO_RETURN;
}

static rondo_time on_interruption(void) {
  rondo_time grace = 0;
  handlers_running++;
  for (reporter *it = reporters; it; it = it->next) {
    if (!is_running(it)) continue;
    if (time_needed(it) > grace) grace = time_needed(it);
    post_request(it, INTERRUPTED);
  }
  handlers_running--;
  return grace;
}

/* A signal that the program handles itself, or the one that asks for the list. */
static void on_caught_signal(int signal) {
  bool interrupts = signal == SIGINT || signal == SIGTERM;
  handlers_running++;
  for (reporter *it = reporters; it; it = it->next) {
    bool lists = signal == it->list_signal || (interrupts && (it->list_signal || it->list_file));
    if (lists && it->loop->forks == fork_count) post_request(it, ASKED);
  }
  handlers_running--;
}

static void print_list(const reporter *it) {
  if (loop_is_internal(it->loop)) return;
  int fd =
      it->list_file ? open(it->list_file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
  if (fd >= 0 || it->list_signal) rondo_print_why_alive(it->loop, fd >= 0 ? fd : STDERR_FILENO);
  if (fd >= 0) close(fd);
}

/* Under the lock. */
static void print_stats_once(reporter *it) {
  if (it->stats && it->forks == fork_count && !loop_is_internal(it->loop))
    stats_print(it->loop, STDERR_FILENO);
  it->stats = false;
}

/* The loop runs nothing more. It waits here for the others, and so for the end. */
static void report_and_await_exit(reporter *it) {
  pthread_mutex_lock(&lock);
  interruption_postpone(TIME_TO_REPORT);
  print_list(it);
  print_stats_once(it);
  it->requests = 0;
  rondo_time grace = 0;
  for (reporter *other = reporters; other; other = other->next)
    if (other->requests & INTERRUPTED && time_needed(other) > grace) grace = time_needed(other);
  interruption_postpone(grace);
  pthread_mutex_unlock(&lock);
  if (!grace) interruption_finish();
  /* The signal may go to another thread. It ends this wait too, if the program has since come to
   * handle it on this one. */
  poll(NULL, 0, (int)(TIME_TO_REPORT / RONDO_MILLISECOND));
}

static void serve_requests(observer *self, rondo_loop *loop) {
  (void)loop;
  reporter *it = (reporter *)self;
  if (!atomic_load_explicit(&it->requests, memory_order_relaxed)) return;
  if (it->requests & INTERRUPTED && interruption_pending())
    report_and_await_exit(it);
  else if (atomic_exchange(&it->requests, 0) & ASKED)
    print_list(it);
}

static void on_phase(observer *self, rondo_loop *loop) {
  reporter *it = (reporter *)self;
  it->forks = fork_count;
  /* By its first run a program has set up its own handlers. */
  if (!atomic_load_explicit(&it->takes_signals, memory_order_relaxed)) {
    it->takes_signals = true;
    interruption_catch(on_interruption);
  }
  serve_requests(self, loop);
}

static void on_wait_end(observer *self, rondo_loop *loop, bool found) {
  (void)found;
  serve_requests(self, loop);
}

static void on_destroy(observer *self, rondo_loop *loop) {
  (void)loop;
  reporter *it = (reporter *)self;
  pthread_mutex_lock(&lock);
  print_stats_once(it);
  _Atomic(reporter *) *link = &reporters;
  while (*link && *link != it) link = &(*link)->next;
  assert(*link == it);
  *link = it->next;
  pthread_mutex_unlock(&lock);
  while (handlers_running) sched_yield();
  free(it->list_file);
  free(it);
}

static const observer_ops reporter_ops = {
    .begin = serve_requests,
    .phase = on_phase,
    .wait_end = on_wait_end,
    .destroy = on_destroy,
};

__attribute__((destructor)) static void at_exit(void) {
  if (!reporters) return;
  pthread_mutex_lock(&lock);
  for (reporter *it = reporters; it; it = it->next) print_stats_once(it);
  pthread_mutex_unlock(&lock);
  interruption_finish();
}

static void after_fork_in_child(void) {
  pthread_mutex_init(&lock, NULL);
  handlers_running = 0;
}

static void prepare(void) {
  static signal_tap tap = {.caught = on_caught_signal, .released = interruption_catch_again};
  pthread_atfork(NULL, NULL, after_fork_in_child);
  signal_tap_add(&tap);
}

int reporter_start(rondo_loop *loop, const reporter_tasks *tasks) {
  static pthread_once_t prepared = PTHREAD_ONCE_INIT;
  pthread_once(&prepared, prepare);
  int error = tasks->list_signal || tasks->list_file ? rondo_remember_places(loop) : 0;
  if (!error && tasks->list_signal) error = signal_claim(tasks->list_signal, false);
  if (error) return error;
  reporter *it = calloc(1, sizeof *it);
  if (!it) return -ENOMEM;
  it->loop = loop;
  it->stats = tasks->stats;
  it->list_signal = tasks->list_signal;
  it->list_file = tasks->list_file ? strdup(tasks->list_file) : NULL;
  it->forks = fork_count;
  observer_add(loop, &it->observer, &reporter_ops);
  pthread_mutex_lock(&lock);
  _Atomic(reporter *) *link = &reporters;
  while (*link) link = &(*link)->next;
  *link = it;
  pthread_mutex_unlock(&lock);
  return 0;
}
