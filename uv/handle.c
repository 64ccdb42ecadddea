/* What libuv offers for a handle of any type. */
#include "handle.h"

#include <assert.h>
#include <errno.h>
#include <rondo/private/layer.h>
#include <stdio.h>
#include <sys/socket.h>

#include "queue.h"
#include "timer.h"

void layer_handle_init(uv_loop_t *loop, void *memory, uv_handle_type type,
                       rondo_handle *counterpart) {
  uv_handle_t *handle = memory;
  handle->loop = loop;
  handle->type = type;
  handle->close_cb = NULL;
  handle->flags = 0;
  FLAGS(handle) = 0;
  handle->u.reserved[1] = counterpart;
  queue_insert_before(queue_of(&loop->handle_queue), queue_of(&handle->handle_queue));
}

static void on_closed(void *context) {
  uv_handle_t *handle = context;
  queue_remove(queue_of(&handle->handle_queue));
  FLAGS(handle) |= LAYER_UNREFERENCED;
  if (handle->type != UV_TIMER) __atomic_store_n(&handle->u.reserved[1], NULL, __ATOMIC_RELEASE);
  NAME_CALLBACK(handle, handle->close_cb);
  if (handle->close_cb) handle->close_cb(handle);
}

static bool is_stream(const uv_handle_t *handle) {
  return handle->type == UV_TCP || handle->type == UV_NAMED_PIPE || handle->type == UV_TTY;
}

/* A process for which there was no memory has no counterpart, and must close all the same. A timer
 * in its private fields does that. */
static void close_without_counterpart(uv_handle_t *handle) {
  rondo_timer *timer = (rondo_timer *)&handle->u.reserved[2];
  assert(offsetof(uv_handle_t, u.reserved[2]) + rondo_timer_size() <= sizeof(uv_process_t));
  rondo_timer_init(timer, on_closed, handle);
  rondo_timer_close(inner_loop(handle->loop), timer, on_closed);
}

void uv_close(uv_handle_t *handle, uv_close_cb callback) {
  if (FLAGS(handle) & LAYER_CLOSING) return;
  FLAGS(handle) |= LAYER_CLOSING;
  handle->close_cb = callback;
  if (handle->type == UV_NAMED_PIPE) layer_pipe_closing((uv_pipe_t *)handle);
  if (handle->type == UV_UDP) layer_udp_closing((uv_udp_t *)handle);
  if (is_stream(handle)) layer_stream_closing((uv_stream_t *)handle);
  if (handle->type == UV_TIMER)
    rondo_timer_close(inner_loop(handle->loop), inner_timer(handle), on_closed);
  else if (handle->type == UV_PROCESS && !inner(handle))
    close_without_counterpart(handle);
  else
    rondo_close(inner(handle), on_closed, handle);
}

static void set_referenced(uv_handle_t *handle, bool referenced) {
  FLAGS(handle) = (FLAGS(handle) & ~LAYER_UNREFERENCED) | (referenced ? 0 : LAYER_UNREFERENCED);
  if (FLAGS(handle) & LAYER_CLOSING) return;
  if (handle->type == UV_TIMER)
    rondo_timer_set_ref(inner_loop(handle->loop), inner_timer(handle), referenced);
  else
    (referenced ? rondo_ref : rondo_unref)(inner(handle));
}

void uv_ref(uv_handle_t *handle) { set_referenced(handle, true); }

void uv_unref(uv_handle_t *handle) { set_referenced(handle, false); }

int uv_has_ref(const uv_handle_t *handle) { return !(FLAGS(handle) & LAYER_UNREFERENCED); }

int uv_is_closing(const uv_handle_t *handle) { return (FLAGS(handle) & LAYER_CLOSING) != 0; }

/* Node asks this of handles that are zeroed and not yet initialised. */
int uv_is_active(const uv_handle_t *handle) {
  return handle->type == UV_TIMER ? rondo_timer_active(inner_timer(handle))
                                  : rondo_is_active(inner(handle));
}

int uv_fileno(const uv_handle_t *handle, uv_os_fd_t *out) {
  if (!is_stream(handle) && handle->type != UV_UDP && handle->type != UV_POLL) return UV_EINVAL;
  int fd = rondo_handle_fd(inner(handle));
  if (fd < 0) return UV_EBADF;
  if (handle->type == UV_TCP) rondo_stream_share(inner(handle));
  *out = fd;
  return 0;
}

/* A value of 0 asks for the size. */
static int buffer_size(uv_handle_t *handle, int option, int *value) {
  if (!handle || !value) return UV_EINVAL;
  if (handle->type != UV_TCP && handle->type != UV_NAMED_PIPE && handle->type != UV_UDP)
    return UV_ENOTSUP;
  int fd = rondo_handle_fd(inner(handle));
  if (fd < 0) return UV_EBADF;
  socklen_t length = sizeof *value;
  int result = *value ? setsockopt(fd, SOL_SOCKET, option, value, length)
                      : getsockopt(fd, SOL_SOCKET, option, value, &length);
  return result < 0 ? -errno : 0;
}

int uv_send_buffer_size(uv_handle_t *handle, int *value) {
  return buffer_size(handle, SO_SNDBUF, value);
}

int uv_recv_buffer_size(uv_handle_t *handle, int *value) {
  return buffer_size(handle, SO_RCVBUF, value);
}

/* Two marks in the list, which are no handles, keep our place and the end of what was there. */
void uv_walk(uv_loop_t *loop, uv_walk_cb visit, void *argument) {
  uv_handle_t marks[2] = {{.type = UV_UNKNOWN_HANDLE}, {.type = UV_UNKNOWN_HANDLE}};
  /* GCC cannot see that the marks leave the list again, and would warn. */
  queue *volatile head = queue_of(&loop->handle_queue);
  queue *place = queue_of(&marks[0].handle_queue), *end = queue_of(&marks[1].handle_queue);
  queue_insert_before(head, end);
  queue_insert_before(head->next, place);
  while (place->next != end) {
    queue *node = place->next;
    queue_remove(place);
    queue_insert_before(node->next, place);
    uv_handle_t *handle = OWNER_OF(node, uv_handle_t, handle_queue);
    if (handle->type != UV_UNKNOWN_HANDLE) visit(handle, argument);
  }
  queue_remove(place);
  queue_remove(end);
}

static void print_handle(uv_handle_t *handle, void *stream) {
#define TYPE_NAME(upper, lower) [UV_##upper] = #lower,
  static const char *const names[UV_HANDLE_TYPE_MAX] = {UV_HANDLE_TYPE_MAP(TYPE_NAME)};
  fprintf(stream, "[%c%c-] %-8s %p\n", uv_has_ref(handle) ? 'R' : '-',
          uv_is_active(handle) ? 'A' : '-', names[handle->type], (void *)handle);
}

static void print_active_handle(uv_handle_t *handle, void *stream) {
  if (uv_is_active(handle)) print_handle(handle, stream);
}

void uv_print_all_handles(uv_loop_t *loop, FILE *stream) {
  uv_walk(loop ? loop : uv_default_loop(), print_handle, stream ? stream : stderr);
}

void uv_print_active_handles(uv_loop_t *loop, FILE *stream) {
  uv_walk(loop ? loop : uv_default_loop(), print_active_handle, stream ? stream : stderr);
}
