#include "loop/inbox.h"

#include <errno.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

int inbox_open(inbox *inbox) {
  inbox->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  return inbox->fd < 0 ? -errno : 0;
}

void inbox_close(inbox *inbox) {
  while (atomic_load_explicit(&inbox->visitors, memory_order_acquire)) sched_yield();
  if (inbox->fd >= 0) close(inbox->fd);
  inbox->fd = -1;
}

/* Nobody need read the descriptor: the back end waits for its edges, and the counter cannot fill.
 */
void inbox_ring(inbox *inbox) {
  int saved = errno;
  while (eventfd_write(inbox->fd, 1) < 0 && errno == EINTR) continue;
  errno = saved;
}

void inbox_hush(inbox *inbox) { eventfd_read(inbox->fd, &(eventfd_t){0}); }

void inbox_post(inbox *inbox, unsigned news) {
  if (atomic_fetch_or(&inbox->bits, news) == INBOX_ASLEEP) inbox_ring(inbox);
}

bool inbox_sleep(inbox *inbox) {
  return (atomic_fetch_or(&inbox->bits, INBOX_ASLEEP) & ~(unsigned)INBOX_ASLEEP) == 0;
}

void inbox_wake(inbox *inbox) { atomic_fetch_and(&inbox->bits, ~(unsigned)INBOX_ASLEEP); }

unsigned inbox_take(inbox *inbox) {
  return inbox_peek(inbox) ? atomic_exchange(&inbox->bits, 0) & ~(unsigned)INBOX_ASLEEP : 0;
}
