/* Which system calls a seccomp filter allows, of those that rondo makes and libuv does not.
 *
 * A filter cannot be read, and may kill the process for a call that it forbids. The only safe way
 * to ask is to try the call in a child. That would stall a large process, and a filter may forbid
 * it too. So `rondo run` asks before the program starts, and leaves the answer in the environment.
 * Under a filter that nobody has asked about, none of the calls is allowed. */
#ifndef OS_SECCOMP_H
#define OS_SECCOMP_H

#include <stdatomic.h>
#include <stdbool.h>

enum seccomp_calls {
  CALLS_RING = 1 << 0,         /* io_uring_setup, io_uring_enter */
  CALLS_INLINE_FILES = 1 << 1, /* openat2, preadv2 */
  CALLS_PRECISE_WAIT = 1 << 2, /* epoll_pwait2, ppoll */
  CALLS_TIMERFD = 1 << 3,      /* timerfd_create, timerfd_settime */
  CALLS_SOCKET_IO = 1 << 4,    /* recvfrom, sendto */
  CALLS_VFORK = 1 << 5,
  CALLS_TIME_SLICE = 1 << 6, /* sched_getattr, sched_setattr */
  CALLS_ALL = (1 << 7) - 1,
};

/* Guards no other memory, so every order will do. */
extern atomic_uint seccomp_refused;

/* Looks at the calling thread's filters. Call it before the first use of any of the calls. */
void seccomp_review(void);

/* If there is a filter that nobody has asked about, asks in a child. */
void seccomp_ask(void);

/* As of the last review, and unless the layer has seen a filter being added since. */
static inline bool seccomp_allows(enum seccomp_calls calls) {
  return !(atomic_load_explicit(&seccomp_refused, memory_order_relaxed) & calls);
}

#endif
