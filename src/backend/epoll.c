/* The epoll back end: one level-triggered set. */
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/backend.h"
#include "os/monotonic.h"
#include "os/seccomp.h"

int backend_set(backend *backend, int fd, unsigned events) {
  interest *interest = &backend->interests[fd];
  if (interest->events == events) return 0;
  int operation = !events ? EPOLL_CTL_DEL : interest->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
  struct epoll_event event = {events, {.u64 = backend_key(backend, fd)}};
  int result = epoll_ctl(backend->epoll_fd, operation, fd, &event);
  /* The descriptor was closed behind our back, and perhaps opened again. */
  if (result < 0 && events && (errno == ENOENT || errno == EEXIST))
    result =
        epoll_ctl(backend->epoll_fd, errno == ENOENT ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, fd, &event);
  if (result < 0 && events) return -errno;
  backend->in_set += (unsigned)(operation == EPOLL_CTL_ADD) - (operation == EPOLL_CTL_DEL);
  interest->events = (uint16_t)events;
  return 0;
}

/* epoll_pwait2 came with Linux 5.11. Without it, a wait is rounded up to a millisecond. */
static int wait_precisely(backend *backend, struct epoll_event *found, int capacity,
                          rondo_time timeout) {
  enum { UNTRIED, USABLE, MISSING };
  static atomic_int state; /* guards no other memory */
  if (state == UNTRIED) seccomp_review();
  if (state == MISSING || !seccomp_allows(CALLS_PRECISE_WAIT)) return -ENOSYS;
  struct timespec limit = timespec_of(timeout);
  long count = syscall(SYS_epoll_pwait2, backend->epoll_fd, found, capacity, &limit,
                       backend->blocked, (size_t)_NSIG / 8);
  bool works = count >= 0 || errno == EINTR;
  if (!works || state == UNTRIED) state = works ? USABLE : MISSING;
  return !works ? -ENOSYS : count < 0 ? 0 : (int)count;
}

static int wait_on_set(backend *backend, struct epoll_event *found, int capacity,
                       rondo_time timeout) {
  int milliseconds = -1;
  if (timeout != RONDO_NEVER) {
    bool whole = timeout % RONDO_MILLISECOND == 0;
    int count = whole ? -ENOSYS : wait_precisely(backend, found, capacity, timeout);
    if (count >= 0) return count;
    rondo_time rounded = timeout / RONDO_MILLISECOND + !whole;
    milliseconds = rounded > INT_MAX ? INT_MAX : (int)rounded;
  }
  const sigset_t *blocked = timeout ? backend->blocked : NULL;
  int count = epoll_pwait(backend->epoll_fd, found, capacity, milliseconds, blocked);
  return count < 0 ? 0 : count;
}

/* rondo_events have the values of epoll's. */
static int wait_for_events(backend *backend, ready_event *ready, int capacity, rondo_time timeout) {
  assert(capacity > 0 && capacity <= READY_CAPACITY);
  if (!timeout && !backend->in_set && !backend->exposed) return 0;
  struct epoll_event found[READY_CAPACITY];
  int count = wait_on_set(backend, found, capacity, timeout);
  for (int i = 0; i < count; i++) ready[i] = (ready_event){found[i].data.u64, found[i].events};
  return count;
}

static void release(backend *backend) { (void)backend; }

const backend_ops epoll_backend = {RONDO_BACKEND_EPOLL, wait_for_events, release};
