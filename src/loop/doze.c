#include "loop/doze.h"

#include <sched.h>

#include "loop/loop.h"

enum {
  DOZE_JOBS = 48, /* fewer would not keep the pool busy for a whole doze */
  LAZY_DOZES = 3,
  CROWDING_FORGOTTEN_NS = 200000000,
};

/* If the pool is on the loop's own CPU, a yield does the same for less. */
bool doze_pays(const rondo_loop *loop) {
  return loop->results.owed[LANE_FILE_READ] >= DOZE_JOBS &&
         waits_are_short(&loop->poller.spinner) &&
         atomic_load_explicit(&loop->inbox.pool_cpu, memory_order_relaxed) != sched_getcpu();
}

static bool has_cpu_to_itself(const poller *poller, rondo_time now) {
  return now > poller->dozer.crowded_at + CROWDING_FORGOTTEN_NS &&
         now > poller->spinner.resume_at + CROWDING_FORGOTTEN_NS;
}

/* A loop that dozes far longer than it works has no use for a whole CPU, and pays for it: each
 * job's memory crosses between two caches. So it invites the pool's thread to share its CPU. */
void doze_note(rondo_loop *loop, rondo_time start, rondo_time waited, bool fruitful) {
  dozer *dozer = &loop->poller.dozer;
  if (waited > CROWDED_NS) dozer->crowded_at = start;
  bool lazy = fruitful && waited > 2 * (start - dozer->woke_at);
  dozer->woke_at = start + waited;
  dozer->lazy_dozes = lazy && has_cpu_to_itself(&loop->poller, start) ? dozer->lazy_dozes + 1 : 0;
  if (dozer->lazy_dozes < LAZY_DOZES) return;
  dozer->lazy_dozes = 0;
  atomic_store_explicit(&loop->inbox.invited, sched_getcpu() + 1, memory_order_relaxed);
}
