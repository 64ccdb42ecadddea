#include "loop/result.h"

#include <assert.h>

#include "loop/dispatch.h"

_Static_assert(sizeof(rondo_job) <= 48, "a job fits in a libuv request");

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
  inbox_post(&loop->inbox, INBOX_RESULTS);
  atomic_fetch_sub_explicit(&loop->inbox.visitors, 1, memory_order_release);
}

/* A pool thread seldom answers before the immediates that were set along with its job have run.
 * Programs come to rely on that, so a busy loop holds an inline result back for one turn. The
 * pool's results wait behind it, since their jobs may have been started after it. */
void results_collect(rondo_loop *loop, bool posted, bool busy) {
  results *results = &loop->results;
  list_splice(&results->ready, &results->held);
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
