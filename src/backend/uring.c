/* The io_uring back end: the epoll set, and a ring that polls the set.
 *
 * The ring is a doorbell. When a descriptor of the set becomes ready, the kernel raises a flag in
 * memory that it shares with the loop. While the flag is down, a poll that need not wait makes no
 * system call. A poll that waits does so on the set.
 *
 * The ring polls nothing else. It holds a reference to each file that it polls, and lets go only
 * some milliseconds after its process is killed, so a listener's port would stay taken. */
#include <liburing.h>
#include <poll.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "backend/ring_probe.h"
#include "os/seccomp.h"

enum {
  /* Arming the doorbell, and opening a ring, each cost about this many empty polls of the set. */
  EMPTY_POLLS_TO_ARM = 4,
  EMPTY_POLLS_TO_OPEN = 256,
  MAX_RINGS = 4, /* a loop that keeps changing threads stays on the set */
};

typedef struct ring {
  struct io_uring uring;
  bool armed; /* its one request, the poll of the set, is under way */
} ring;

static void release(backend *backend) {
  if (!backend->ring) return;
  io_uring_queue_exit(&backend->ring->uring);
  free(backend->ring);
  backend->ring = NULL;
}

/* If there can be no ring, the loop is an epoll loop for good. */
static void open_ring(backend *backend) {
  ring *ring = backend->rings_made++ < MAX_RINGS ? calloc(1, sizeof *ring) : NULL;
  if (ring && ring_open(&ring->uring, 1, 2) == 0) {
    backend->ring = ring;
    return;
  }
  free(ring);
  backend->ops = &epoll_backend;
}

/* The flag needs no order: it only says whether to ask the kernel, and a wait always does. */
static bool is_quiet(const ring *ring) {
  return ring && ring->armed && !io_uring_cq_ready(&ring->uring) &&
         !(IO_URING_READ_ONCE(*ring->uring.sq.kflags) & IORING_SQ_TASKRUN);
}

/* Arms the doorbell, or collects its completion if it has rung. The kernel refuses a thread that
 * did not open the ring, and a new seccomp filter might; the ring is then dropped, and a later poll
 * tries to open another. */
static void enter(backend *backend) {
  ring *ring = backend->ring;
  if (!ring->armed)
    io_uring_prep_poll_add(io_uring_get_sqe(&ring->uring), backend->epoll_fd, POLLIN);
  if (!seccomp_allows(CALLS_RING) || io_uring_submit_and_get_events(&ring->uring) < 0 ||
      io_uring_sq_ready(&ring->uring)) {
    release(backend);
    return;
  }
  ring->armed = !io_uring_cq_ready(&ring->uring);
  if (!ring->armed) io_uring_cq_advance(&ring->uring, 1);
}

static __attribute__((noinline)) int ask_kernel(backend *backend, ready_event *ready, int capacity,
                                                rondo_time timeout) {
  bool worth_a_ring = backend->in_set && backend->empty_polls >= EMPTY_POLLS_TO_OPEN;
  if (!backend->ring && (backend->ring_demanded || worth_a_ring)) open_ring(backend);
  if (backend->ring && !timeout && backend->empty_polls >= EMPTY_POLLS_TO_ARM) {
    enter(backend);
    if (is_quiet(backend->ring)) return 0;
  }
  int count = epoll_backend.wait(backend, ready, capacity, timeout);
  backend->empty_polls = count || timeout ? 0 : backend->empty_polls + 1;
  return count;
}

static int wait_for_events(backend *backend, ready_event *ready, int capacity, rondo_time timeout) {
  return !timeout && is_quiet(backend->ring) ? 0 : ask_kernel(backend, ready, capacity, timeout);
}

const backend_ops uring_backend = {RONDO_BACKEND_URING, wait_for_events, release};
