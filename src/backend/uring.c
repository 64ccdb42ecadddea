/* The io_uring back end.
 *
 * A ring holds a reference to each file that it polls, and lets go only some milliseconds after its
 * process is killed. A listener's port, a lock or a pipe would stay taken for that long. So every
 * descriptor starts in an epoll set, and the ring takes on two jobs:
 *
 * - It polls the set, as a doorbell. While that has not rung, a turn needs no system call.
 * - It polls busy TCP connections itself, each with one multishot request. That reports only new
 *   input, so a connection goes back to the set whenever anything else is wanted of it. */
#include <errno.h>
#include <liburing.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "backend/ring_probe.h"
#include "os/monotonic.h"
#include "os/seccomp.h"

enum {
  SUBMISSIONS = 64,
  COMPLETIONS = 4096,
  MAX_CONNECTIONS = COMPLETIONS / 2,
  HOT = 8, /* after this many events a connection moves to the ring */
  ON_RING = UINT8_MAX,
  /* Arming the doorbell, and opening a ring, each cost about this many empty polls of the set. */
  EMPTY_POLLS_TO_ARM = 4,
  EMPTY_POLLS_TO_OPEN = 256,
  MAX_RINGS = 4,       /* a loop that keeps changing threads stays on the set */
  WORK_PER_ENTER = 16, /* the kernel finishes at least this many wake-ups in one call */
  /* Linux 6.15. Before it, a thread that waits on a ring with requests counts as iowait. */
  FEATURE_NO_IOWAIT = 1 << 17,
  ENTER_NO_IOWAIT = 1 << 7,
};

#define DOORBELL_KEY (WAKE_KEY - 1)
#define CANCEL_KEY (WAKE_KEY - 2)

typedef struct ring {
  struct io_uring uring;
  unsigned connections;
  bool doorbell_armed;
  bool waited_on; /* a libuv program may close a handle from another thread meanwhile */
  bool broken;    /* the kernel refused a call, as it does to a thread that did not open the ring */
} ring;

static void move_to_set(backend *backend, int fd) {
  interest *interest = &backend->interests[fd];
  interest->heat = 0;
  interest->events = 0;
  backend->ring->connections--;
  if (epoll_backend.set(backend, fd, RONDO_READABLE) < 0) backend->lost_interest = true;
}

static void release(backend *backend, bool keep_watching) {
  if (!backend->ring) return;
  for (size_t fd = 0; keep_watching && fd < backend->interest_count; fd++)
    if (backend->interests[fd].heat == ON_RING) move_to_set(backend, (int)fd);
  io_uring_queue_exit(&backend->ring->uring);
  free(backend->ring);
  backend->ring = NULL;
}

/* The ring, or NULL if there can be none; the loop is then an epoll loop for good. */
static ring *need_ring(backend *backend) {
  if (backend->ring) return backend->ring;
  ring *ring = backend->rings_made++ < MAX_RINGS ? calloc(1, sizeof *ring) : NULL;
  if (ring && ring_open(&ring->uring, SUBMISSIONS, COMPLETIONS) == 0) return backend->ring = ring;
  free(ring);
  backend->ops = &epoll_backend;
  return NULL;
}

static bool kernel_has_work(const ring *ring) {
  return IO_URING_READ_ONCE(*ring->uring.sq.kflags) & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW);
}

static void note_result(ring *ring, int result) {
  if (result < 0 && result != -EINTR && result != -ETIME) ring->broken = true;
}

/* Submits what is queued, and has the kernel post the completions that it has put off. */
static void flush(ring *ring) {
  ring->broken |= !seccomp_allows(CALLS_RING);
  unsigned calls = ring->connections / WORK_PER_ENTER + 2;
  while (!ring->broken && calls-- && (io_uring_sq_ready(&ring->uring) || kernel_has_work(ring)))
    note_result(ring, io_uring_submit_and_get_events(&ring->uring));
}

static struct io_uring_sqe *next_submission(ring *ring) {
  if (!io_uring_sq_space_left(&ring->uring)) flush(ring);
  struct io_uring_sqe *submission = io_uring_get_sqe(&ring->uring);
  if (!submission) ring->broken = true;
  return submission;
}

static void arm_doorbell(backend *backend) {
  ring *ring = backend->ring;
  struct io_uring_sqe *submission = ring->doorbell_armed ? NULL : next_submission(ring);
  if (!submission) return;
  io_uring_prep_poll_add(submission, backend->epoll_fd, POLLIN);
  io_uring_sqe_set_data64(submission, DOORBELL_KEY);
  ring->doorbell_armed = true;
}

/* On other sockets a short read may leave input behind, of which the ring would not tell. */
static bool is_tcp(int fd) {
  int protocol = 0;
  getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof protocol});
  return protocol == IPPROTO_TCP;
}

static void move_to_ring(backend *backend, int fd) {
  ring *ring = need_ring(backend);
  if (!ring || !(ring->uring.features & FEATURE_NO_IOWAIT)) return;
  struct io_uring_sqe *submission =
      ring->connections < MAX_CONNECTIONS && is_tcp(fd) ? next_submission(ring) : NULL;
  if (!submission) return;
  epoll_backend.set(backend, fd, 0);
  io_uring_prep_poll_multishot(submission, fd, POLLIN | POLLRDHUP | POLLPRI | POLLRDBAND);
  io_uring_sqe_set_data64(submission, backend_key(backend, fd));
  backend->interests[fd].events = RONDO_READABLE;
  backend->interests[fd].heat = ON_RING;
  ring->connections++;
}

/* Cancel before close: the ring holds its own reference to the file. */
static void cancel_poll(backend *backend, int fd) {
  struct io_uring_sqe *submission = next_submission(backend->ring);
  if (!submission) return;
  io_uring_prep_cancel64(submission, backend_key(backend, fd), 0);
  io_uring_sqe_set_data64(submission, CANCEL_KEY);
  submission->flags |= IOSQE_CQE_SKIP_SUCCESS;
  flush(backend->ring);
}

static int set_events(backend *backend, int fd, unsigned events) {
  interest *interest = &backend->interests[fd];
  if (interest->events == events) return 0;
  if (interest->heat == ON_RING) {
    cancel_poll(backend, fd);
    backend->ring->connections--;
    interest->events = 0;
  }
  interest->heat = 0;
  if (backend->ring && backend->ring->broken && !backend->ring->waited_on) release(backend, true);
  return epoll_backend.set(backend, fd, events);
}

static void recheck(backend *backend, int fd) {
  if (backend->interests[fd].heat == ON_RING) {
    cancel_poll(backend, fd);
    move_to_set(backend, fd);
  }
  backend->interests[fd].heat = 0;
}

/* A wake-up for plain data has POLLPRI and POLLRDBAND both; real urgent data has only the first. */
static bool is_plain_input(const struct io_uring_cqe *completion) {
  unsigned events = (unsigned)completion->res;
  return completion->flags & IORING_CQE_F_MORE && !(events & (POLLRDHUP | POLLHUP | POLLERR)) &&
         (events & (POLLPRI | POLLRDBAND)) != POLLPRI;
}

static int reap(backend *backend, ready_event *ready, int capacity) {
  ring *ring = backend->ring;
  int count = 0;
  while (count < capacity && io_uring_cq_ready(&ring->uring)) {
    struct io_uring_cq *queue = &ring->uring.cq;
    struct io_uring_cqe completion = queue->cqes[*queue->khead & queue->ring_mask];
    io_uring_cq_advance(&ring->uring, 1);
    if (completion.user_data == DOORBELL_KEY) ring->doorbell_armed = false;
    interest *interest = backend_interest(backend, completion.user_data);
    if (!interest || interest->heat != ON_RING) continue;
    if (is_plain_input(&completion))
      ready[count++] = (ready_event){completion.user_data, RONDO_READABLE};
    else /* The set will tell what is wrong, and go on telling. */
      recheck(backend, (int)(uint32_t)completion.user_data);
  }
  return count;
}

static int wait_on_set(backend *backend, ready_event *ready, int capacity, rondo_time timeout) {
  int count = epoll_backend.wait(backend, ready, capacity, timeout);
  backend->empty_polls = count || timeout ? 0 : backend->empty_polls + 1;
  for (int i = 0; i < count && backend->ops == &uring_backend; i++) {
    interest *interest = backend_interest(backend, ready[i].key);
    if (!interest || !interest->drains || interest->events != RONDO_READABLE) continue;
    if (ready[i].events != RONDO_READABLE || ++interest->heat < HOT) continue;
    interest->heat = 0;
    move_to_ring(backend, (int)(uint32_t)ready[i].key);
  }
  return count;
}

static void wait_on_ring(backend *backend, rondo_time timeout) {
  ring *ring = backend->ring;
  arm_doorbell(backend);
  ring->broken |= !seccomp_allows(CALLS_RING);
  if (!ring->broken && io_uring_sq_ready(&ring->uring))
    note_result(ring, io_uring_submit(&ring->uring));
  if (ring->broken) return;
  struct timespec limit = timespec_of(timeout);
  struct io_uring_getevents_arg argument = {.sigmask = (uintptr_t)backend->blocked,
                                            .sigmask_sz = _NSIG / 8,
                                            .ts = timeout == RONDO_NEVER ? 0 : (uintptr_t)&limit};
  unsigned flags = IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG | ENTER_NO_IOWAIT;
  ring->waited_on = true;
  note_result(ring, io_uring_enter2((unsigned)ring->uring.ring_fd, 0, 1, flags,
                                    (sigset_t *)&argument, sizeof argument));
  ring->waited_on = false;
}

static __attribute__((noinline)) int ask_kernel(backend *backend, ready_event *ready, int capacity,
                                                rondo_time timeout) {
  ring *ring = backend->ring;
  if (!ring) {
    bool worth_it = backend->in_set && backend->empty_polls >= EMPTY_POLLS_TO_OPEN;
    if (backend->ring_demanded || worth_it) ring = need_ring(backend);
  }
  if (!ring || (timeout && !ring->connections))
    return wait_on_set(backend, ready, capacity, timeout);

  if (timeout)
    wait_on_ring(backend, timeout);
  else if (backend->empty_polls >= EMPTY_POLLS_TO_ARM)
    arm_doorbell(backend);
  flush(ring);
  /* Half of the list is kept for the set, so that neither starves the other. */
  int count = reap(backend, ready, capacity / 2);
  if (ring->broken) release(backend, true);
  if (backend->ring && ring->doorbell_armed) return count;
  return count + wait_on_set(backend, ready + count, capacity - count, 0);
}

static bool is_quiet(const ring *ring) {
  return ring && ring->doorbell_armed && !ring->broken && !kernel_has_work(ring) &&
         !io_uring_cq_ready(&ring->uring) && !io_uring_sq_ready(&ring->uring);
}

static int wait_for_events(backend *backend, ready_event *ready, int capacity, rondo_time timeout) {
  return !timeout && is_quiet(backend->ring) ? 0 : ask_kernel(backend, ready, capacity, timeout);
}

const backend_ops uring_backend = {RONDO_BACKEND_URING, set_events, recheck, wait_for_events,
                                   release};
