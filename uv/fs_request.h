/* The life of a uv_fs_t, from its submission to uv_fs_req_cleanup. */
#ifndef UV_LAYER_FS_REQUEST_H
#define UV_LAYER_FS_REQUEST_H

#include "handle.h"

/* Starts a copy of `wanted` or, without a callback, runs it. Gives what a uv_fs_* function does.
 * `dir` is for the two requests that work on an open directory. */
int fs_submit(uv_loop_t *loop, uv_fs_t *request, uv_fs_type type, uv_fs_cb callback, uv_dir_t *dir,
              const rondo_file_op *wanted);

/* Gives UV_EINVAL, and leaves the request fit for uv_fs_req_cleanup. */
int fs_refuse(uv_loop_t *loop, uv_fs_t *request, uv_fs_type type, uv_fs_cb callback);

#endif
