#include "io/signal_handler.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

typedef struct claims {
  unsigned lasting, once;
  struct sigaction earlier;
} claims;

/* The handler takes no lock, so it may interrupt any of the code below. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static claims claims_on[NSIG];
/* Handlers walk the lists without the lock. Storing a link publishes its node. A handler raises
 * `handlers_running` before it loads a link, and removal stores the link before it loads that
 * count: in one total order, so either the handler misses the node or it is waited for. */
static _Atomic(signal_mailbox *) mailboxes;
static atomic_uint handlers_running;
static atomic_uint counts[NSIG];
static unsigned counts_at_fork[NSIG];
static _Atomic(signal_tap *) taps;

static void catch_signal(int signal) {
  int interrupted_errno = errno;
  unsigned char number = (unsigned char)signal;
  handlers_running++;
  counts[signal]++;
  for (signal_tap *tap = taps; tap; tap = tap->next) tap->caught(signal);
  for (signal_mailbox *mailbox = mailboxes; mailbox; mailbox = mailbox->next) {
    if (!mailbox->wanted[signal] || write(mailbox->fd, &number, 1) == 1) continue;
    mailbox->missed = true;
    /* The loop may have emptied the pipe, and looked at the flag, since the first write. */
    ssize_t written = write(mailbox->fd, &number, 1);
    (void)written;
  }
  handlers_running--;
  errno = interrupted_errno;
}

static void take_lock(void) { pthread_mutex_lock(&lock); }

static void drop_lock(void) { pthread_mutex_unlock(&lock); }

static void before_fork(void) {
  take_lock();
  for (int signal = 1; signal < NSIG; signal++) counts_at_fork[signal] = counts[signal];
}

/* The pipes are the parent's. A loop that is revived adds its mailbox again. */
static void after_fork_in_child(void) {
  mailboxes = NULL;
  handlers_running = 0;
  drop_lock();
}

static void prepare_for_forks(void) { pthread_atfork(before_fork, drop_lock, after_fork_in_child); }

void signal_mailbox_add(signal_mailbox *mailbox) {
  static pthread_once_t prepared = PTHREAD_ONCE_INIT;
  pthread_once(&prepared, prepare_for_forks);
  take_lock();
  mailbox->next = mailboxes;
  mailboxes = mailbox;
  drop_lock();
}

void signal_mailbox_remove(signal_mailbox *mailbox) {
  take_lock();
  _Atomic(signal_mailbox *) *place = &mailboxes;
  while (*place && *place != mailbox) place = &(*place)->next;
  if (*place) *place = mailbox->next;
  drop_lock();
  while (handlers_running) sched_yield();
}

static int install(int signal, bool once, struct sigaction *earlier) {
  struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
  if (once) action.sa_flags |= SA_RESETHAND;
  sigfillset(&action.sa_mask);
  return sigaction(signal, &action, earlier) ? -errno : 0;
}

int signal_claim(int signal, bool once) {
  claims *claims = &claims_on[signal];
  int error = 0;
  take_lock();
  if (!claims->lasting) error = install(signal, once, claims->once ? NULL : &claims->earlier);
  if (!error) ++*(once ? &claims->once : &claims->lasting);
  drop_lock();
  return error;
}

void signal_release(int signal, bool once, bool to_default) {
  static const struct sigaction default_action = {.sa_handler = SIG_DFL};
  claims *claims = &claims_on[signal];
  take_lock();
  --*(once ? &claims->once : &claims->lasting);
  if (!claims->lasting && !claims->once) {
    sigaction(signal, to_default ? &default_action : &claims->earlier, NULL);
    for (signal_tap *tap = taps; tap; tap = tap->next)
      if (tap->released) tap->released(signal);
  } else if (!claims->lasting && !once) {
    install(signal, true, NULL);
  }
  drop_lock();
}

void signal_tap_add(signal_tap *tap) {
  take_lock();
  tap->next = taps;
  taps = tap;
  drop_lock();
}

unsigned signal_count(int signal) { return counts[signal]; }

unsigned signal_count_at_fork(int signal) { return counts_at_fork[signal]; }
