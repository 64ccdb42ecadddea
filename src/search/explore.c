/* A search within the process. */
#include <errno.h>
#include <rondo/schedule.h>
#include <stdlib.h>

enum { MAX_TRIALS = 1000 };

typedef struct subject {
  rondo_test_fn test;
  void *context;
  rondo_schedule *failing;
} subject;

/* The world is left, but kept for what it has logged. */
static int run_in_world(rondo_world **world, const rondo_schedule *schedule, const subject *subject,
                        int *result) {
  int error = rondo_world_create(world, NULL, schedule, 0);
  if (!error) error = rondo_world_enter(*world);
  if (error) return error;
  *result = subject->test(subject->context);
  rondo_world_leave();
  return 0;
}

int rondo_replay(const rondo_schedule *schedule, rondo_test_fn test, void *context) {
  rondo_world *world = NULL;
  int result = 0;
  int error =
      test ? run_in_world(&world, schedule, &(subject){test, context, NULL}, &result) : -EINVAL;
  rondo_world_destroy(world);
  return error ? error : result;
}

/* The last trial that fails is that of the shrunk schedule. */
static int still_fails(void *context, const rondo_schedule *schedule) {
  const subject *subject = context;
  rondo_world *world = NULL;
  int result = 0, error = run_in_world(&world, schedule, subject, &result);
  if (result) rondo_world_get_schedule(world, subject->failing);
  rondo_world_destroy(world);
  return error ? error : result != 0;
}

static int run_next(rondo_search *search, rondo_schedule *schedule, subject *subject) {
  int number = rondo_search_next(search, schedule), result = 0;
  if (number < 0) return number;
  rondo_world *world = NULL;
  int error = run_in_world(&world, schedule, subject, &result);
  if (!error) error = rondo_search_report(search, number, world);
  if (result && subject->failing) {
    rondo_world_get_schedule(world, subject->failing);
    rondo_shrink(schedule, world, MAX_TRIALS, still_fails, subject);
  }
  rondo_world_destroy(world);
  return error ? error : result != 0;
}

int rondo_explore(const rondo_search_options *options, rondo_test_fn test, void *context,
                  rondo_schedule *failing) {
  rondo_search *search = NULL;
  int status = test ? rondo_search_create(&search, options) : -EINVAL;
  if (status) return status;
  rondo_schedule *schedule = malloc(sizeof *schedule);
  status = schedule ? 0 : -ENOMEM;
  while (!status) status = run_next(search, schedule, &(subject){test, context, failing});
  free(schedule);
  rondo_search_destroy(search);
  return status == -ENOENT ? 0 : status;
}
