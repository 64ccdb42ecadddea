/* A request that runs in the pool keeps its job in `reserved`, where uv_cancel finds it. */
#ifndef UV_LAYER_REQUEST_H
#define UV_LAYER_REQUEST_H

#include <rondo/private/layer.h>

#include "handle.h"

static inline rondo_job *request_job(void *request) {
  return (rondo_job *)((uv_req_t *)request)->reserved;
}

static inline void *job_request(void *job) { return OWNER_OF(job, uv_req_t, reserved); }

#endif
