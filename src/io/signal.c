#include <rondo/signal.h>

#include "io/signal_waiter.h"
#include "loop/dispatch.h"
#include "loop/handle.h"

typedef struct signal_handle {
  rondo_handle handle;
  signal_waiter waiter;
  rondo_signal_fn fn;
  void *context;
} signal_handle;

static void stop(rondo_handle *handle) {
  signal_waiter_stop(handle->loop, &((signal_handle *)handle)->waiter);
  handle_set_active(handle, false);
}

static const handle_type signal_type = {
    .kind = RONDO_KIND_SIGNAL,
    .size = sizeof(signal_handle),
    .stop = stop,
};

static void deliver(rondo_loop *loop, signal_waiter *waiter) {
  signal_handle *self = CONTAINER_OF(waiter, signal_handle, waiter);
  int signal = waiter->signal;
  if (waiter->once) stop(&self->handle);
  DISPATCH(loop, RONDO_KIND_SIGNAL, self->handle.from, self->fn, self->context, signal);
}

int rondo_signal_create(rondo_loop *loop, rondo_handle **handle, rondo_signal_fn fn,
                        void *context) {
  int error = handle && fn ? loop_check(loop) : -EINVAL;
  if (error) return error;
  signal_handle *self = handle_create(loop, &signal_type);
  if (!self) return -ENOMEM;
  self->waiter.caught = deliver;
  self->fn = fn;
  self->context = context;
  *handle = &self->handle;
  return 0;
}

int rondo_signal_start(rondo_handle *handle, int signal, unsigned flags) {
  int error = flags & ~RONDO_SIGNAL_ONCE ? -EINVAL : handle_check(handle, &signal_type);
  if (error) return error;
  signal_waiter *waiter = &((signal_handle *)handle)->waiter;
  error = signal_waiter_start(handle->loop, waiter, signal, flags & RONDO_SIGNAL_ONCE);
  handle_set_active(handle, waiter->signal != 0);
  if (!error) origin_replace(handle->loop, &handle->from, RONDO_KIND_SIGNAL);
  return error;
}

int rondo_signal_stop(rondo_handle *handle) {
  int error = handle_check(handle, &signal_type);
  if (!error) stop(handle);
  return error;
}
