/* A pool thread pushes its job onto the inbox's stack. The loop's thread, which owns the lists of
 * `results`, takes the stack at each poll and runs the callbacks.
 *
 * A job that ran inline is placed where a pool thread's result would have been: it counts as on its
 * way until POOL_ROUND_TRIP has passed. */
#include "loop/result.h"

#include <assert.h>

#include "loop/dispatch.h"

_Static_assert(sizeof(rondo_job) <= 48, "a job fits in a libuv request");

/* A pool thread that has a CPU answers well within this. */
enum { POOL_ROUND_TRIP = 250000 };

void results_init(results *results) {
  list_init(&results->ready);
  list_init(&results->fresh);
  list_init(&results->held);
}

/* Only the thread that finds the stack empty tells the loop, so only that one counts as a visitor.
 */
rondo_loop *result_push(rondo_job *job) {
  rondo_loop *loop = job->loop;
  inbox *inbox = &loop->inbox;
  list *top = atomic_load_explicit(&inbox->results, memory_order_relaxed);
  while (top)
    if (stack_push_onto(&inbox->results, &top, &job->link)) return NULL;
  atomic_fetch_add(&inbox->visitors, 1);
  stack_push(&inbox->results, &job->link);
  return loop;
}

void result_announce(rondo_loop *loop) {
  if (!loop) return;
  poll_post(loop, INBOX_RESULTS);
  atomic_fetch_sub_explicit(&loop->inbox.visitors, 1, memory_order_release);
}

void result_add_inline(rondo_loop *loop, rondo_job *job) {
  results *results = &loop->results;
  if (list_empty(&results->fresh)) results->inline_first = poll_would_come_first(loop);
  results->inlined++;
  job->ended = rondo_clock();
  list_append(&results->fresh, &job->link);
}

static bool first_has_arrived(rondo_loop *loop, const list *jobs) {
  return !list_empty(jobs) &&
         CONTAINER_OF(jobs->next, rondo_job, link)->ended + POOL_ROUND_TRIP <= rondo_now(loop);
}

bool results_come_first(rondo_loop *loop) {
  results *results = &loop->results;
  if (!list_empty(&results->held))
    return loop->flags & RONDO_LOOP_LIBUV_RULES && first_has_arrived(loop, &results->held);
  return results->inline_first && first_has_arrived(loop, &results->fresh);
}

/* A pool thread seldom answers before the immediates that were set just after its job have run.
 * Programs come to rely on that, so a busy loop holds back for one turn what is still on its way.
 * The pool's results wait behind it, since their jobs were started after it. */
void results_collect(rondo_loop *loop, bool posted, bool busy) {
  results *results = &loop->results;
  list_splice(&results->ready, &results->held);
  while (busy && first_has_arrived(loop, &results->fresh))
    list_append(&results->ready, list_shift(&results->fresh));
  list *place = busy && !list_empty(&results->fresh) ? &results->held : &results->ready;
  list_splice(place, &results->fresh);
  if (posted) stack_take_all(&loop->inbox.results, place);
}

void result_run(rondo_loop *loop, rondo_job *job) {
  size_t *owed = job->class == JOB_INLINE ? &loop->results.inlined : &loop->results.pooled;
  assert(*owed > 0);
  --*owed;
  operation_end(loop);
  DISPATCH(loop, job->kind, job->from, job->done, job, job->cancelled ? -ECANCELED : 0);
}

size_t results_run(rondo_loop *loop) {
  size_t count = 0;
  for (list *node; (node = list_shift(&loop->results.ready)); count++)
    result_run(loop, CONTAINER_OF(node, rondo_job, link));
  return count;
}
