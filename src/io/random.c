#include <rondo/random.h>
#include <sys/random.h>

#include "loop/dispatch.h"
#include "loop/loop.h"
#include "pool/named_job.h"

typedef struct random_request {
  named_job named;
  rondo_status_fn done;
  void *data;
  size_t size;
  int status;
} random_request;

int rondo_random_fill(void *data, size_t size) {
  if (size && !data) return -EINVAL;
  for (size_t filled = 0; filled < size;) {
    ssize_t got = getrandom((char *)data + filled, size - filled, 0);
    if (got >= 0)
      filled += got;
    else if (errno != EINTR)
      return -errno;
  }
  return 0;
}

int rondo_random_start(rondo_loop *loop, rondo_job *job, rondo_fn work, rondo_status_fn done) {
  return job_start(loop, job, JOB_CPU, RONDO_KIND_RANDOM, work, done);
}

static void fill(void *job) {
  random_request *request = job;
  request->status = rondo_random_fill(request->data, request->size);
}

static void filled(void *job, int status) {
  random_request *request = job;
  named_job_end(&request->named);
  callback_is(request->named.job.loop, (callback_code)request->done);
  request->done(request->named.context, status ? status : request->status);
  free(request);
}

rondo_id rondo_random(rondo_loop *loop, void *data, size_t size, rondo_status_fn done,
                      void *context) {
  int status = done && (data || !size) ? loop_check(loop) : -EINVAL;
  if (status) return status;
  random_request *request = malloc(sizeof *request);
  if (!request) return -ENOMEM;
  *request = (random_request){{.loop = loop, .context = context}, done, data, size, 0};
  return named_job_start(&request->named, rondo_random_start, fill, filled);
}
