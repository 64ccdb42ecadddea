/* uv_work_t, uv_random_t, and cancelling any request that runs in the pool. */
#include "node_work.h"
#include "request.h"

static void work(void *job) {
  uv_work_t *request = job_request(job);
  request->work_cb(request);
}

static void worked(void *job, int status) {
  uv_work_t *request = job_request(job);
  NAME_CALLBACK(request, request->after_work_cb);
  if (request->after_work_cb) request->after_work_cb(request, status);
}

int uv_queue_work(uv_loop_t *loop, uv_work_t *request, uv_work_cb work_cb,
                  uv_after_work_cb after_work_cb) {
  if (!work_cb) return UV_EINVAL;
  request->type = UV_WORK;
  request->loop = loop;
  request->work_cb = work_cb;
  request->after_work_cb = after_work_cb;
  /* Work that may touch files keeps its place among the file operations, as in libuv's one queue.
   */
  work_effect effect = node_work_effect(request);
  if (effect == WORK_COMPUTES)
    return rondo_job_start(inner_loop(loop), request_job(request), work, worked);
  rondo_batch_flush();
  return rondo_job_start_on_files(inner_loop(loop), request_job(request),
                                  effect == WORK_MAY_CHANGE_FILES, work, worked);
}

static void fill(void *job) {
  uv_random_t *request = job_request(job);
  request->status = rondo_random_fill(request->buf, request->buflen);
}

static void filled(void *job, int status) {
  uv_random_t *request = job_request(job);
  NAME_CALLBACK(request, request->cb);
  request->cb(request, status ? status : request->status, request->buf, request->buflen);
}

int uv_random(uv_loop_t *loop, uv_random_t *request, void *buffer, size_t size, unsigned flags,
              uv_random_cb callback) {
  if (size > INT32_MAX) return UV_E2BIG;
  if (flags) return UV_EINVAL;
  if (!callback) return rondo_random_fill(buffer, size);
  request->type = UV_RANDOM;
  request->loop = loop;
  request->cb = callback;
  request->buf = buffer;
  request->buflen = size;
  return rondo_random_start(inner_loop(loop), request_job(request), fill, filled);
}

/* A request without a callback ran at once, and never had a job. */
static int cancel_if(bool has_job, uv_req_t *request) {
  return has_job ? rondo_job_cancel(request_job(request)) : UV_EBUSY;
}

int uv_cancel(uv_req_t *request) {
  switch (request->type) {
    case UV_WRITE:
      return layer_write_cancel((uv_write_t *)request);
    case UV_FS:
      return cancel_if(((uv_fs_t *)request)->cb, request);
    case UV_GETADDRINFO:
      return cancel_if(((uv_getaddrinfo_t *)request)->cb, request);
    case UV_GETNAMEINFO:
      return cancel_if(((uv_getnameinfo_t *)request)->getnameinfo_cb, request);
    case UV_RANDOM:
    case UV_WORK:
      return cancel_if(true, request);
    default:
      return UV_EINVAL;
  }
}
