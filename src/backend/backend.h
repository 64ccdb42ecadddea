/* The interface of the two back ends. A back end runs no callback: it fills a list with the
 * descriptors that are ready, and goes on listing each for as long as it is. */
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include <rondo/loop.h>
#include <rondo/watch.h>
#include <signal.h>
#include <stdatomic.h>

typedef struct ready_event {
  uint64_t key;    /* the backend_key that the descriptor had when it was set */
  unsigned events; /* rondo_events */
} ready_event;

/* The most events that one wait gives. */
enum { READY_CAPACITY = 2048 };

/* The key of the descriptor that wakes the loop. */
#define WAKE_KEY UINT64_MAX

/* What is known of one descriptor. */
typedef struct interest {
  void *owner;
  uint32_t generation; /* the caller raises it to disown the events that were already found */
  uint16_t events;     /* what the kernel was asked for */
} interest;

typedef struct backend backend;

typedef struct backend_ops {
  rondo_backend name;
  /* Gives how many events it put in `ready`. It may return early with none. */
  int (*wait)(backend *backend, ready_event *ready, int capacity, rondo_time timeout);
  /* Gives up what the back end holds beside the epoll set. The child of a fork may call it. */
  void (*release)(backend *backend);
} backend_ops;

struct backend {
  const backend_ops *ops;
  interest *interests; /* by descriptor */
  size_t interest_count;
  int epoll_fd;
  /* The descriptors in the epoll set, without the one that wakes the loop. To other threads it is a
   * hint, which guards no other memory. */
  atomic_uint in_set;
  bool exposed;            /* somebody else waits on the set */
  const sigset_t *blocked; /* the signal mask during a wait, or NULL */
  /* io_uring's */
  struct ring *ring;
  bool ring_demanded;
  unsigned empty_polls, rings_made;
};

extern const backend_ops epoll_backend, uring_backend;

/* Turns RONDO_BACKEND_AUTO into what the environment names. -EINVAL for an unknown name. */
int backend_choose(rondo_backend wanted);

/* Starts a zeroed back end that waits for nothing but the edges of `wake_fd`. */
int backend_open(backend *backend, rondo_backend choice, int wake_fd);

/* In the child of a fork: leaves the parent's kernel objects, and waits for nothing again. */
int backend_reopen(backend *backend, int wake_fd);
void backend_close(backend *backend);

/* Sets the events to wait for. With 0, the kernel has let go of the file on return. */
int backend_set(backend *backend, int fd, unsigned events);

/* Moves to epoll for good. */
void backend_keep_to_epoll(backend *backend);

/* The same. Its descriptor is readable whenever a wait would find something. */
int backend_expose(backend *backend);

/* Whether a wait might find a descriptor. Any thread may ask, also from a signal handler. It is
 * only a hint, so `in_set` orders no other memory. */
bool backend_has_ready(const backend *backend);

/* 0 if the kernel can poll the descriptor, else its reason. */
int backend_can_watch(backend *backend, int fd);

/* Makes sure that interests[fd] exists. */
int backend_reserve(backend *backend, int fd);

static inline uint64_t backend_key(const backend *backend, int fd) {
  return (uint64_t)backend->interests[fd].generation << 32 | (uint32_t)fd;
}

/* What a key names, or NULL if that is out of date. */
static inline interest *backend_interest(const backend *backend, uint64_t key) {
  uint32_t fd = (uint32_t)key;
  bool current = fd < backend->interest_count && backend->interests[fd].generation == key >> 32;
  return current ? &backend->interests[fd] : NULL;
}

#endif
