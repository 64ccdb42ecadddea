#include "loop/handle.h"

#include <string.h>

#include "loop/dispatch.h"

static void finish_close(rondo_loop *loop, task *closing) {
  rondo_handle *handle = CONTAINER_OF(closing, rondo_handle, closing);
  if (handle->type->finish) handle->type->finish(handle);
  operation_end(loop);
  if (handle->closed)
    DISPATCH(loop, RONDO_KIND_CLOSE, handle->from, handle->closed, handle->closed_context);
  slab_give(&loop->handle_slabs[handle->type->kind], handle);
}

void *handle_create(rondo_loop *loop, const handle_type *type) {
  slab *slab = &loop->handle_slabs[type->kind];
  slab->size = type->size;
  rondo_handle *handle = slab_take(slab);
  if (!handle) return NULL;
  memset(handle, 0, type->size);
  handle->closing.run = finish_close;
  list_append(&loop->handles, &handle->closing.link);
  handle->loop = loop;
  handle->type = type;
  handle->from = origin_here(loop, type->kind);
  handle->referenced = true;
  return handle;
}

static void unlist(rondo_handle *handle) {
  handle_set_active(handle, false);
  handle->is_closed = true;
  list_remove(&handle->closing.link);
}

void handle_discard(rondo_handle *handle) {
  unlist(handle);
  slab_give(&handle->loop->handle_slabs[handle->type->kind], handle);
}

void handle_set_active(rondo_handle *handle, bool active) {
  if (handle->active == active) return;
  handle->active = active;
  if (handle->referenced) count_referenced(handle->loop, active ? 1 : (size_t)-1);
}

void handle_hold(rondo_handle *handle) { handle->holds++; }

void handle_release(rondo_handle *handle) {
  if (--handle->holds == 0 && handle->is_closed)
    task_defer_to_close(handle->loop, &handle->closing);
}

int rondo_close(rondo_handle *handle, rondo_fn closed, void *context) {
  int error = handle_check_any(handle);
  if (error) return error;
  handle_hold(handle);
  handle->type->stop(handle);
  unlist(handle);
  handle->closed = closed;
  handle->closed_context = context;
  origin_replace(handle->loop, &handle->from, RONDO_KIND_CLOSE);
  operation_begin(handle->loop);
  handle_release(handle);
  return 0;
}

void handles_destroy(rondo_loop *loop) {
  while (!list_empty(&loop->handles))
    rondo_close(CONTAINER_OF(loop->handles.next, rondo_handle, closing.link), NULL, NULL);
  tasks_run(loop, &loop->closing);
}

static int set_referenced(rondo_handle *handle, bool referenced) {
  int error = handle_check_any(handle);
  if (error) return error;
  bool active = handle->active;
  handle_set_active(handle, false);
  handle->referenced = referenced;
  handle_set_active(handle, active);
  return 0;
}

int rondo_ref(rondo_handle *handle) { return set_referenced(handle, true); }

int rondo_unref(rondo_handle *handle) { return set_referenced(handle, false); }

bool rondo_has_ref(const rondo_handle *handle) { return handle && handle->referenced; }

bool rondo_is_active(const rondo_handle *handle) { return handle && handle->active; }

bool rondo_is_closed(const rondo_handle *handle) { return !handle || handle->is_closed; }

rondo_kind rondo_handle_kind(const rondo_handle *handle) {
  return handle ? handle->type->kind : RONDO_KIND_NONE;
}

rondo_loop *rondo_handle_loop(const rondo_handle *handle) { return handle ? handle->loop : NULL; }

int rondo_handle_fd(const rondo_handle *handle) {
  if (!handle) return -EINVAL;
  int fd = !handle->is_closed && handle->type->fd ? handle->type->fd(handle) : -1;
  return fd < 0 ? -EBADF : fd;
}

int rondo_walk(rondo_loop *loop, rondo_visit_fn visit, void *context) {
  int error = visit ? loop_check(loop) : -EINVAL;
  if (error) return error;
  list unvisited, visited;
  list_move(&unvisited, &loop->handles);
  list_init(&visited);
  for (list *node; (node = list_shift(&unvisited));) {
    list_append(&visited, node);
    visit(context, CONTAINER_OF(node, rondo_handle, closing.link));
  }
  list_splice(&visited, &loop->handles);
  list_splice(&loop->handles, &visited);
  return 0;
}
