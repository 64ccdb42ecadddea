#include "backend/backend.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/ring_probe.h"
#include "os/seccomp.h"

int backend_choose(rondo_backend wanted) {
  if (wanted == RONDO_BACKEND_URING || wanted == RONDO_BACKEND_EPOLL) return (int)wanted;
  if (wanted != RONDO_BACKEND_AUTO) return -EINVAL;
  const char *name = secure_getenv("RONDO_BACKEND");
  if (!name || !*name || !strcasecmp(name, "auto")) return RONDO_BACKEND_AUTO;
  if (!strcasecmp(name, "epoll")) return RONDO_BACKEND_EPOLL;
  if (strcasecmp(name, "uring") != 0 && strcasecmp(name, "io_uring") != 0) return -EINVAL;
  /* Children inherit the variable, and one may have a filter that its parent did not. */
  seccomp_review();
  return seccomp_allows(CALLS_RING) ? RONDO_BACKEND_URING : RONDO_BACKEND_EPOLL;
}

static int open_set(backend *backend, int wake_fd) {
  backend->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
  if (backend->epoll_fd < 0) return -errno;
  struct epoll_event wake = {EPOLLIN | EPOLLET, {.u64 = WAKE_KEY}};
  return epoll_ctl(backend->epoll_fd, EPOLL_CTL_ADD, wake_fd, &wake) < 0 ? -errno : 0;
}

int backend_open(backend *backend, rondo_backend choice, int wake_fd) {
  seccomp_review();
  backend->ops = choice == RONDO_BACKEND_EPOLL ? &epoll_backend : &uring_backend;
  backend->ring_demanded = choice == RONDO_BACKEND_URING;
  int error = open_set(backend, wake_fd);
  if (error) backend_close(backend);
  return error;
}

int backend_reopen(backend *backend, int wake_fd) {
  backend->ops->release(backend);
  if (backend->epoll_fd >= 0) close(backend->epoll_fd);
  for (size_t fd = 0; fd < backend->interest_count; fd++) backend->interests[fd].events = 0;
  backend->in_set = backend->rings_made = 0;
  return open_set(backend, wake_fd);
}

void backend_close(backend *backend) {
  backend->ops->release(backend);
  if (backend->epoll_fd >= 0) close(backend->epoll_fd);
  free(backend->interests);
}

void backend_keep_to_epoll(backend *backend) {
  backend->ops->release(backend);
  backend->ops = &epoll_backend;
}

int backend_expose(backend *backend) {
  backend_keep_to_epoll(backend);
  backend->exposed = true;
  return backend->epoll_fd;
}

bool backend_has_ready(const backend *backend) {
  if (!backend->in_set) return false;
  if (!seccomp_allows(CALLS_PRECISE_WAIT)) return true;
  int saved = errno;
  long count = syscall(SYS_ppoll, &(struct pollfd){backend->epoll_fd, POLLIN, 0}, 1,
                       &(struct timespec){0}, NULL, 0);
  errno = saved;
  return count != 0;
}

int backend_can_watch(backend *backend, int fd) {
  struct epoll_event event = {0, {.u64 = WAKE_KEY}};
  if (epoll_ctl(backend->epoll_fd, EPOLL_CTL_ADD, fd, &event) < 0)
    return errno == EEXIST ? 0 : -errno;
  epoll_ctl(backend->epoll_fd, EPOLL_CTL_DEL, fd, &event);
  return 0;
}

int backend_reserve(backend *backend, int fd) {
  size_t old = backend->interest_count;
  if ((size_t)fd < old) return 0;
  size_t count = (size_t)fd + (size_t)fd / 2 + 32;
  interest *interests = reallocarray(backend->interests, count, sizeof *interests);
  if (!interests) return -ENOMEM;
  memset(interests + old, 0, (count - old) * sizeof *interests);
  backend->interests = interests;
  backend->interest_count = count;
  return 0;
}

int rondo_backend_probe(rondo_backend backend) {
  int choice = backend_choose(backend);
  if (choice != RONDO_BACKEND_URING) return choice < 0 ? choice : 0;
  seccomp_ask();
  return ring_probe();
}

const char *rondo_backend_name(rondo_backend backend) {
  static const char *const names[] = {"auto", "io_uring", "epoll"};
  return (unsigned)backend <= RONDO_BACKEND_EPOLL ? names[backend] : "unknown";
}
