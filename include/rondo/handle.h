/* What all handles share. The loop owns a handle's memory: a pointer to one is good until its close
 * callback has returned, and after that gives -EBADF until the memory is used for a new handle. */
#ifndef RONDO_HANDLE_H
#define RONDO_HANDLE_H

#include <rondo/types.h>

/* Stops the handle and releases its descriptor at once: a port is free when this returns. In the
 * close phase its unfinished operations get -ECANCELED, and then `closed` runs, if not NULL. As in
 * Node, the handle that was closed last goes first. Closing an open handle cannot fail. */
RONDO_API int rondo_close(rondo_handle *handle, rondo_fn closed, void *context);

/* A handle keeps the loop alive while it is both active (reading, listening, started) and
 * referenced. It is referenced at first. */
RONDO_API int rondo_ref(rondo_handle *handle);
RONDO_API int rondo_unref(rondo_handle *handle);
RONDO_API bool rondo_has_ref(const rondo_handle *handle);
RONDO_API bool rondo_is_active(const rondo_handle *handle);
RONDO_API bool rondo_is_closed(const rondo_handle *handle);

RONDO_API rondo_kind rondo_handle_kind(const rondo_handle *handle);
RONDO_API rondo_loop *rondo_handle_loop(const rondo_handle *handle);

/* The handle's descriptor, which it still owns. -EBADF if it has none. */
RONDO_API int rondo_handle_fd(const rondo_handle *handle);

/* Calls `visit` for each open handle, oldest first, before it returns. `visit` may close any
 * handle; those that it makes are not visited. */
typedef void (*rondo_visit_fn)(void *context, rondo_handle *handle);
RONDO_API int rondo_walk(rondo_loop *loop, rondo_visit_fn visit, void *context);

#endif
