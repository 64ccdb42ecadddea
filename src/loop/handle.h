/* The part that every handle starts with. */
#ifndef LOOP_HANDLE_H
#define LOOP_HANDLE_H

#include <errno.h>
#include <rondo/handle.h>

#include "loop/loop.h"
#include "loop/task.h"

typedef struct handle_type {
  rondo_kind kind; /* one type to a kind */
  uint32_t size;
  /* rondo_close: stop, and release what the kernel holds. Runs no callback and cannot fail. */
  void (*stop)(rondo_handle *handle);
  /* The close phase, before the close callback: end the unfinished operations. May be NULL. */
  void (*finish)(rondo_handle *handle);
  /* May be NULL. */
  int (*fd)(const rondo_handle *handle);
} handle_type;

struct rondo_handle {
  task closing; /* its link is in the loop's list of handles until the handle is closed */
  rondo_loop *loop;
  const handle_type *type;
  rondo_fn closed;
  void *closed_context;
  origin from; /* where it was made or last started; once closed, where it was closed */
  bool active, referenced, is_closed;
  uint8_t holds; /* see handle_hold */
};

/* A zeroed object of type->size bytes that starts with an open, referenced, inactive handle. NULL
 * if there is no memory. */
void *handle_create(rondo_loop *loop, const handle_type *type);

/* Takes back a handle that the user never saw, without calling `stop`. */
void handle_discard(rondo_handle *handle);

void handle_set_active(rondo_handle *handle, bool active);

/* While a handle is held, as by a job that points to it, its close waits. */
void handle_hold(rondo_handle *handle);
void handle_release(rondo_handle *handle);

/* Stops and frees the handles that are still open. */
void handles_destroy(rondo_loop *loop);

/* What a public function checks first: 0, or its error. */
static inline int handle_check_any(const rondo_handle *handle) {
  if (!handle) return -EINVAL;
  return handle->is_closed ? -EBADF : loop_check(handle->loop);
}

static inline int handle_check(const rondo_handle *handle, const handle_type *type) {
  return handle && handle->type != type ? -EINVAL : handle_check_any(handle);
}

#endif
