/* A corked socket (TCP_CORK) takes writes as ever, so they end at the same moment and with the same
 * errors. The kernel only waits with sending a segment that is not full. MSG_MORE would do that
 * with one call fewer, but the last segment would lack the PSH flag, which some peers wait for.
 *
 * The owner, a loop's thread, applies the cork and usually also releases it. In case it is held up,
 * it arms a timerfd, on which the cork's own thread sleeps. That thread does nothing but release
 * the cork when the timer expires. Releasing early is harmless: the next write just goes at once.
 *
 * A socket that is closed with unread input is reset, and what it held is lost. The end of the
 * process closes every socket, so all corks are released before that. */
#include "io/cork.h"

#include <assert.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "io/signal_handler.h"
#include "os/fork_count.h"
#include "os/monotonic.h"
#include "os/process_end.h"
#include "os/seccomp.h"
#include "os/socket_option.h"
#include "os/thread.h"
#include "os/time_slice.h"

enum {
  MAX_CORKS = 64,
  /* The rest of the millisecond is for the thread to wake up in. */
  LONGEST_HOLD_NS = CORK_PERIOD_NS + CORK_MARGIN_NS,
  NONE = 0, /* the standard descriptors come from outside, and so are never corked */
};

struct cork {
  pthread_mutex_t lock; /* both threads hold it to change the next two */
  /* The corked socket. It is stored after the option has changed, so whoever reads NONE without the
   * lock may close the socket. */
  atomic_int fd;
  bool timed;          /* the cork's thread is still to wake up; true while there is a socket */
  atomic_bool in_use;  /* hands the other fields from one owner to the next */
  atomic_bool closing; /* guards nothing else */
  int timer;
  /* The owner's. */
  uint64_t expiry; /* 0 after the timer was stopped */
  pthread_t thread;
  unsigned forks;
};

/* Never freed, since a signal handler may read them at any time. */
static cork corks[MAX_CORKS];

/* The process is exiting, is the child of a fork, or has lost a cork's timer. An owner stores
 * `fd` and then loads this, and `forbid` does the reverse, so one of them releases the cork. */
static atomic_bool forbidden;

void cork_lift(const cork *cork) {
  int fd = cork->fd;
  if (fd != NONE) socket_set(fd, IPPROTO_TCP, TCP_CORK, false);
}

static void send_held_bytes(void) {
  for (cork *each = corks; each < corks + MAX_CORKS; each++) cork_lift(each);
}

static void forbid(void) {
  forbidden = true;
  send_held_bytes();
}

static void at_process_end(bool is_sure) { (is_sure ? forbid : send_held_bytes)(); }

/* The corks' threads and timers are the parent's, and one of the threads may have held its lock. */
static void forget_in_child(void) {
  forbidden = true;
  for (cork *each = corks; each < corks + MAX_CORKS; each++) each->fd = NONE;
}

static void prepare_process(void) {
  forbidden = atexit(forbid) != 0 || pthread_atfork(send_held_bytes, NULL, forget_in_child) != 0;
  process_end_call(at_process_end);
  /* A listener for such a signal takes the place of that handler. */
  static signal_tap tap = {.caught = process_end_signal_caught,
                           .released = process_end_signal_released};
  signal_tap_add(&tap);
}

static bool may_cork(void) { return !forbidden && seccomp_allows(CALLS_TIMERFD); }

/* A time of 0 stops the timer. */
static bool set_timer(cork *cork, uint64_t time) {
  struct itimerspec setting = {.it_value = timespec_of(time)};
  return timerfd_settime(cork->timer, 0, &setting, NULL) == 0;
}

static void release_locked(cork *cork) {
  cork_lift(cork);
  cork->fd = NONE;
}

bool cork_is_on(const cork *cork) { return cork->fd != NONE; }

void cork_release(cork *cork) {
  if (!cork_is_on(cork)) return;
  pthread_mutex_lock(&cork->lock);
  release_locked(cork);
  pthread_mutex_unlock(&cork->lock);
}

/* Setting the timer costs as much as a packet, so bursts share it for as long as it has to run. */
void cork_apply(cork *cork, int fd, uint64_t now) {
  int present = cork->fd;
  assert(fd != NONE && (present == NONE || present == fd));
  bool expires_soon = cork->expiry < now + CORK_MARGIN_NS;
  if (present == fd && !expires_soon) return;
  if (!may_cork()) {
    cork_release(cork);
    return;
  }
  pthread_mutex_lock(&cork->lock);
  if (expires_soon || !cork->timed) {
    release_locked(cork);
    cork->timed = set_timer(cork, LONGEST_HOLD_NS);
    cork->expiry = now + LONGEST_HOLD_NS;
  }
  if (cork->timed && socket_set(fd, IPPROTO_TCP, TCP_CORK, true) == 0) cork->fd = fd;
  if (forbidden) release_locked(cork);
  pthread_mutex_unlock(&cork->lock);
}

void cork_rest(cork *cork) {
  cork_release(cork);
  if (cork->expiry && may_cork()) set_timer(cork, 0);
  cork->expiry = 0;
}

static void *release_on_expiry(void *context) {
  cork *cork = context;
  pthread_setname_np(pthread_self(), "rondo-cork");
  time_slice_shorten();
  for (bool works = true; works && !cork->closing;) {
    uint64_t expirations;
    works = TEMP_FAILURE_RETRY(read(cork->timer, &expirations, sizeof expirations)) > 0;
    if (!works) forbidden = true;
    pthread_mutex_lock(&cork->lock);
    release_locked(cork);
    cork->timed = false;
    pthread_mutex_unlock(&cork->lock);
  }
  return NULL;
}

/* The program's signals must go to its own threads. */
static bool start_thread(cork *cork) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = thread_start(&cork->thread, release_on_expiry, cork);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !error;
}

cork *cork_create(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  seccomp_review();
  if (may_cork()) pthread_once(&once, prepare_process);
  if (!may_cork()) return NULL;
  cork *cork = corks;
  while (atomic_exchange(&cork->in_use, true))
    if (++cork == corks + MAX_CORKS) return NULL;
  pthread_mutex_init(&cork->lock, NULL);
  cork->closing = false;
  cork->expiry = 0;
  cork->forks = fork_count;
  cork->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  if (cork->timer >= 0 && start_thread(cork)) return cork;
  if (cork->timer >= 0) close(cork->timer);
  cork->in_use = false;
  return NULL;
}

/* False if a new seccomp filter leaves no way to wake the thread, which then sleeps on. */
static bool end_thread(cork *cork) {
  cork->closing = true;
  if (seccomp_allows(CALLS_TIMERFD) && set_timer(cork, 1))
    return pthread_join(cork->thread, NULL) == 0;
  pthread_detach(cork->thread);
  return false;
}

void cork_destroy(cork *cork) {
  cork_release(cork);
  if (cork->forks == fork_count && !end_thread(cork)) return;
  close(cork->timer);
  cork->in_use = false;
}
