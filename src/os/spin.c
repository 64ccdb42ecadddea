#include "os/spin.h"

#include <sched.h>
#include <stdatomic.h>

#include "os/monotonic.h"

enum {
  /* A request that takes a few hops through the pool now and then is no reason to spin. */
  STREAK = 12,
  STREAK_MAX = 24,
  MISS_COST = 6,
  SHORT_WAIT_NS = 200000, /* covers a round trip in which both threads had to be woken */
  SPIN_NS = 60000,
  BUSY_WAIT_NS = 2500,
  BUSY_WAIT_BACKOFF_MAX = 255,
  CROWDED_NS = 700000, /* a yield this long gave a whole time slice to other work */
  PAUSE_MAX_NS = 2000000000,
  PAUSE_FORGOTTEN_NS = 10000000,
};

static void note_miss(spinner *spinner) {
  spinner->short_waits -= spinner->short_waits < MISS_COST ? spinner->short_waits : MISS_COST;
}

/* When to spin again, and the gap before that. To find other work on the CPU costs a time slice, so
 * all threads learn from one. These are hints: they order nothing, and an update may be lost. */
static _Atomic uint64_t resume_at, pause_length;

static uint64_t hint(_Atomic uint64_t *value) {
  return atomic_load_explicit(value, memory_order_relaxed);
}

/* A sleeper would have been woken ahead of that other work, so spinning stops for eight times as
 * long as the yield took; or as the last pause, if that has only just ended. */
static void pause_spinning(uint64_t since, uint64_t now) {
  uint64_t resumed = hint(&resume_at);
  if (now < resumed) return;
  uint64_t length = 8 * (since < resumed + PAUSE_FORGOTTEN_NS ? hint(&pause_length) : now - since);
  if (length > PAUSE_MAX_NS) length = PAUSE_MAX_NS;
  atomic_store_explicit(&pause_length, length, memory_order_relaxed);
  atomic_store_explicit(&resume_at, now + length, memory_order_relaxed);
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb"); /* `yield` takes no time on a core that runs one thread */
#endif
}

/* Watches without yielding. That is in vain if the other thread needs this CPU, or takes longer, so
 * each failure doubles the number of waits that go without it. */
static bool busy_wait(spinner *spinner, const spin_wait *wait, uint64_t start) {
  if (spinner->busy_waits_to_skip) {
    spinner->busy_waits_to_skip--;
    return false;
  }
  do {
    relax();
    if (wait->arrived(wait->context)) {
      spinner->busy_wait_backoff /= 2;
      return true;
    }
  } while (monotonic_now() - start < BUSY_WAIT_NS);
  spinner->busy_waits_to_skip = spinner->busy_wait_backoff / 4;
  if (spinner->busy_wait_backoff < BUSY_WAIT_BACKOFF_MAX)
    spinner->busy_wait_backoff = spinner->busy_wait_backoff * 2 + 1;
  return false;
}

static bool note_hit(spinner *spinner) {
  spinner->short_waits += spinner->short_waits < STREAK_MAX;
  return true;
}

bool spin_until(spinner *spinner, const spin_wait *wait) {
  if (spinner->short_waits < STREAK) return false;
  uint64_t start = monotonic_now(), limit = wait->limit < SPIN_NS ? wait->limit : SPIN_NS;
  if (start < hint(&resume_at)) return false;
  if (wait->for_one && busy_wait(spinner, wait, start)) return note_hit(spinner);
  for (uint64_t before = start, now = start; now - start < limit; before = now) {
    sched_yield();
    now = monotonic_now();
    if (now - before > CROWDED_NS) pause_spinning(before, now);
    if (wait->arrived(wait->context)) return note_hit(spinner);
  }
  note_miss(spinner);
  return false;
}

void spin_note_sleep(spinner *spinner, uint64_t slept, bool by_thread) {
  if (slept > SHORT_WAIT_NS)
    spinner->short_waits /= 2;
  else if (!by_thread)
    note_miss(spinner);
  else
    note_hit(spinner);
}
