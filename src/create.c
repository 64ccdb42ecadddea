/* Where the layers meet: a new loop gets the scheduler and the observers that its process asks for.
 * They lie above the loop, which knows them only by their tables of functions. */
#include "observe/guards.h"
#include "observe/trace.h"
#include "schedule/scheduler.h"

int rondo_loop_create(rondo_loop **out, const rondo_loop_options *options) {
  rondo_loop *loop = NULL;
  int error = out ? loop_create(&loop, options) : -EINVAL;
  if (!error) error = scheduler_attach(loop);
  if (error) {
    rondo_loop_destroy(loop);
    return error;
  }
  trace_start_if_asked(loop);
  guards_start_if_asked(loop);
  *out = loop;
  return 0;
}
