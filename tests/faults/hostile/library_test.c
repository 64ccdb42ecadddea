/* Random calls of the library from inside every kind of callback. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "support/connection.h"
#include "world.h"

#define STREAMS (KIND(TCP) | KIND(PIPE))

static unsigned loop_flags;
static rondo_handle *doorbell; /* which the pool's threads ring */
static rondo_promise *promises[4];

static void on_called(void *context) { promised_called(context, 0); }
static void on_status(void *context, int status) { promised_called(context, status); }
static void on_actor(void *context) { actor_called(context); }

/* Queues and timers */

static void queue_call(void *self) {
  (void)self;
  bool is_tick = below(2);
  promised *call = promised_new(is_tick ? "tick" : "microtask", NULL);
  CHECK(promised_started(
      call, (is_tick ? rondo_next_tick : rondo_queue_microtask)(loop, on_called, call)));
}

static void set_immediate(void *self) {
  (void)self;
  promised *immediate = promised_new("immediate", NULL);
  CHECK(promised_started(immediate, rondo_set_immediate(loop, on_called, immediate)));
}

static void set_timer(void *self) {
  (void)self;
  promised *timer = promised_new("timer", NULL);
  rondo_time delay = below(4) * RONDO_MILLISECOND / 8;
  timer->not_before = rondo_clock() + delay;
  timer->repeats = delay && !below(4);
  rondo_time period = timer->repeats ? delay : 0;
  CHECK(promised_started(timer, rondo_set_timer(loop, delay, period, on_called, timer)));
}

static void meddle_with_id(void *self) {
  (void)self;
  rondo_id id;
  promised *live = promised_pick(&id);
  if (!live) {
    /* A timer keeps its id until its callback and the checkpoint after that have ended. */
    int status = rondo_cancel(loop, id);
    CHECK(status == -ENOENT || status == 0);
  } else if (below(2)) {
    promised_cancel(live);
  } else if (live->not_before) {
    CHECK((below(2) ? rondo_restart(loop, id) : rondo_set_ref(loop, id, below(2))) == 0);
  }
}

static void on_reaction(void *context, void *value, rondo_promise *result) {
  (void)context;
  mischief("reaction", NULL);
  if (below(2)) rondo_promise_reject(result, value, NULL);
}

static void on_rejection(void *context, rondo_promise *promise, void *reason) {
  (void)context, (void)promise, (void)reason;
  mischief("rejection", NULL);
}

/* LSan sees a value or a context that is not destroyed. */
static void meddle_with_promise(void *self) {
  (void)self;
  rondo_promise **place = &promises[below(4)], *other = promises[below(4)], *next = NULL;
  unsigned choice = below(7);
  if (choice == 0) rondo_promise_resolve(other, malloc(1), free);
  if (choice == 1) rondo_promise_reject(other, malloc(1), free);
  if (choice == 2) rondo_promise_adopt(*place, other);
  if (choice == 3) rondo_promise_then(other, &next, on_reaction, on_reaction, malloc(1), free);
  if (choice == 4) rondo_promise_finally(other, &next, on_reaction, malloc(1), free);
  if (choice == 5) (below(2) ? rondo_promise_all : rondo_promise_any)(loop, &next, promises, 4);
  if (!next) CHECK(rondo_promise_create(loop, &next) == 0);
  CHECK(rondo_promise_release(*place) == 0);
  *place = next;
}

/* Jobs */

static void work(void *context) {
  (void)context;
  CHECK(rondo_wakeup_send(doorbell) == 0);
}

static void on_stat(void *context, int status, const rondo_stat *stat) {
  (void)stat;
  promised_called(context, status);
}

static void on_file(void *context, int64_t result) { promised_called(context, (int)result); }

static void on_addresses(void *context, int count, const rondo_address *addresses) {
  (void)addresses;
  promised_called(context, count);
}

static void start_job(void *self) {
  (void)self;
  static const char *const kinds[] = {"work", "stat", "chmod", "lookup", "random"};
  unsigned choice = below(5);
  promised *job = promised_new(kinds[choice], NULL);
  job->is_job = true;
  rondo_id id = choice == 0   ? rondo_queue_work(loop, work, on_status, job)
                : choice == 1 ? rondo_file_stat(loop, ".", 0, on_stat, job)
                : choice == 2 ? rondo_file_chmod(loop, ".", 0700, on_file, job)
                : choice == 3 ? rondo_lookup(loop, "127.0.0.1", 1, AF_INET, on_addresses, job)
                              : rondo_random(loop, NULL, 0, on_status, job);
  CHECK(promised_started(job, id));
}

/* Streams and datagrams */

static void on_write(void *context, int status, size_t written) {
  (void)written;
  promised_called(context, status);
}

static void write_bytes(actor *stream, size_t size) {
  promised *write = promised_new("write", stream);
  if (promised_started(
          write, rondo_write(stream->handle, bytes_from(stream->sent), size, on_write, write)))
    stream->sent += size;
}

/* It mostly answers, so that connections stay busy. */
static void on_read(void *context, rondo_handle *handle, const char *data, ssize_t size) {
  actor *stream = context;
  CHECK(handle == stream->handle && stream->started && !stream->closing);
  if (size > 0) check_bytes(&stream->received, data, (size_t)size);
  if (size > 0 && below(16) && !mischief_is_over()) write_bytes(stream, 1 + below(100));
  stream->started = size > 0;
  mischief(size > 0 ? "read" : "end", stream);
}

static void start_reading(actor *stream) {
  stream->started = rondo_read_start(stream->handle, on_read, stream) == 0 || stream->started;
}

static void use_stream(void *self) {
  actor *stream = actor_pick(self, STREAMS);
  if (!stream) return;
  if (below(4)) {
    write_bytes(stream, below(4) ? below(100) : PAYLOAD_SIZE / 2);
  } else {
    struct iovec piece = {(void *)bytes_from(stream->sent), below(1000)};
    ssize_t written = rondo_try_write(stream->handle, &piece, 1, -1);
    if (written > 0) stream->sent += (size_t)written;
  }
}

static void shut_down(void *self) {
  actor *stream = actor_pick(self, STREAMS);
  if (!stream) return;
  if (stream->kind == RONDO_KIND_TCP && !below(4)) rondo_tcp_set_reset_on_close(stream->handle);
  promised *shutdown = promised_new("shutdown", stream);
  promised_started(shutdown, rondo_shutdown(stream->handle, on_status, shutdown));
}

static void adopt_stream(rondo_handle *handle) {
  actor *stream = actor_new(rondo_handle_kind(handle));
  if (!stream) {
    CHECK(rondo_close(handle, NULL, NULL) == 0);
    return;
  }
  stream->handle = handle;
  setsockopt(rondo_handle_fd(handle), SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int));
  start_reading(stream);
}

static void on_connection(void *listener, rondo_handle *stream, int status) {
  CHECK(status == 0);
  adopt_stream(stream);
  actor_called(listener);
}

static void make_tcp(void *self) {
  actor *listener = actor_pick(self, KIND(ACCEPT));
  actor *made = actor_new(listener ? RONDO_KIND_TCP : RONDO_KIND_ACCEPT);
  rondo_address address = loopback(0);
  if (made && listener) {
    promised *connect = promised_new("connect", made);
    CHECK(rondo_local_address(listener->handle, &address) == 0);
    CHECK(promised_started(connect,
                           rondo_tcp_connect(loop, &made->handle, &address, on_status, connect)));
    rondo_tcp_set_no_delay(made->handle, true);
    start_reading(made);
  } else if (made) {
    CHECK(
        !rondo_tcp_listen(loop, &made->handle, &address, RONDO_TCP_NO_DELAY, on_connection, made));
    made->started = true;
  }
}

static void make_pair(void *self) {
  (void)self;
  rondo_handle *pair[2];
  CHECK(rondo_unix_pair(loop, pair, 0) == 0);
  adopt_stream(pair[0]);
  adopt_stream(pair[1]);
}

static void connect_in_vain(void *self) {
  (void)self;
  actor *made = actor_new(RONDO_KIND_PIPE);
  if (!made) return;
  promised *connect = promised_new("connect", made);
  CHECK(promised_started(connect,
                         rondo_unix_connect(loop, &made->handle, "none", 0, on_status, connect)));
}

static void on_datagram(void *socket, rondo_handle *handle, const rondo_datagram *datagram) {
  (void)handle;
  check_bytes(&(size_t){0}, datagram->data, datagram->size);
  actor_called(socket);
}

static void send_datagrams(void *self) {
  actor *from = actor_pick(self, KIND(UDP)), *to = actor_pick(self, KIND(UDP));
  rondo_address address;
  if (!from || rondo_local_address(to->handle, &address)) return;
  for (unsigned count = below(4); count; count--) {
    promised *send = promised_new("send", from);
    CHECK(promised_started(
        send, rondo_udp_send(from->handle, bytes_from(0), below(100), &address, on_status, send)));
  }
}

/* Other handles */

static void on_ready(void *watch, unsigned events) {
  CHECK(events == RONDO_WRITABLE);
  actor_called(watch);
}

static void on_signal(void *handle, int signal) {
  CHECK(signal == SIGURG);
  actor_called(handle);
}

static void on_event(void *watch, const char *name, unsigned events) {
  (void)name, (void)events;
  actor_called(watch);
}

static void on_change(void *poll, int status, const rondo_stat *before, const rondo_stat *now) {
  (void)status, (void)before, (void)now;
  actor_called(poll);
}

static void on_exit_of(void *child, rondo_handle *handle, int code, int signal) {
  (void)handle, (void)code, (void)signal;
  actor_called(child);
}

static int set_started(actor *one, bool on) {
  rondo_handle *handle = one->handle;
  one->started = on;
  switch (one->kind) {
    case RONDO_KIND_HOOK:
      return on ? rondo_hook_start(handle) : rondo_hook_stop(handle);
    case RONDO_KIND_WATCH:
      return rondo_watch_set(handle, on ? RONDO_WRITABLE : 0);
    case RONDO_KIND_SIGNAL:
      return on ? rondo_signal_start(handle, SIGURG, below(2)) : rondo_signal_stop(handle);
    case RONDO_KIND_FILE_WATCH:
      return on ? rondo_file_watch_start(handle, ".") : rondo_file_watch_stop(handle);
    case RONDO_KIND_FILE_POLL:
      return on ? rondo_file_poll_start(handle, "none", 100000) : rondo_file_poll_stop(handle);
    case RONDO_KIND_UDP:
      return on ? rondo_udp_receive_start(handle, on_datagram, one)
                : rondo_udp_receive_stop(handle);
    case RONDO_KIND_ACCEPT:
      return rondo_listener_pause(handle, !on);
    case RONDO_KIND_TCP:
    case RONDO_KIND_PIPE:
      return on ? rondo_read_start(handle, on_read, one) : rondo_read_stop(handle);
    default:
      one->started = true;
      return one->kind == RONDO_KIND_WAKEUP ? rondo_wakeup_send(handle) : 0;
  }
}

static int create(actor *made) {
  static const rondo_phase phases[] = {RONDO_PHASE_IDLE, RONDO_PHASE_PREPARE, RONDO_PHASE_CHECK};
  rondo_handle **handle = &made->handle;
  rondo_address address = loopback(0);
  switch (made->kind) {
    case RONDO_KIND_HOOK:
      return rondo_hook_create(loop, handle, made->phase = phases[below(3)], on_actor, made);
    case RONDO_KIND_WATCH:
      return rondo_watch_create(loop, handle, made->fd = eventfd(0, EFD_CLOEXEC), on_ready, made);
    case RONDO_KIND_SIGNAL:
      return rondo_signal_create(loop, handle, on_signal, made);
    case RONDO_KIND_FILE_WATCH:
      return rondo_file_watch_create(loop, handle, on_event, made);
    case RONDO_KIND_FILE_POLL:
      return rondo_file_poll_create(loop, handle, on_change, made);
    case RONDO_KIND_UDP:
      return rondo_udp_open(loop, handle, &address, 0);
    default:
      return rondo_wakeup_create(loop, handle, on_actor, made);
  }
}

static void make_handle(void *self) {
  (void)self;
  static const rondo_kind kinds[] = {RONDO_KIND_HOOK,       RONDO_KIND_WATCH,     RONDO_KIND_SIGNAL,
                                     RONDO_KIND_FILE_WATCH, RONDO_KIND_FILE_POLL, RONDO_KIND_UDP,
                                     RONDO_KIND_WAKEUP};
  actor *made = actor_new(kinds[below(sizeof kinds / sizeof *kinds)]);
  if (made) CHECK(create(made) == 0 && set_started(made, true) == 0);
}

static void spawn(void *self) {
  (void)self;
  actor *made = below(8) ? NULL : actor_new(RONDO_KIND_PROCESS);
  const rondo_spawn_options options = {
      .size = sizeof options, .file = below(4) ? "true" : "./none", .env = (const char *[]){NULL}};
  if (made && actor_made(made, rondo_spawn(loop, &made->handle, &options, on_exit_of, made)))
    made->started = true;
}

static void toggle(void *self) {
  actor *one = actor_pick(self, ~0U);
  int status = one ? set_started(one, below(3)) : 0;
  CHECK(status == 0 || status == -EALREADY || status == -ENOTCONN);
}

static void set_ref(void *self) {
  actor *one = actor_pick(self, ~0U);
  bool referenced = below(2);
  if (!one) return;
  CHECK((referenced ? rondo_ref : rondo_unref)(one->handle) == 0);
  CHECK(rondo_has_ref(one->handle) == referenced);
}

static void close_one(void *self) {
  actor *one = actor_pick(self, ~0U);
  if (one) actor_close(one);
}

static void visit(void *context, rondo_handle *handle) {
  CHECK(!rondo_is_closed(handle));
  if (!below(8)) (below(2) ? close_one : make_handle)(context);
}

/* The loop itself */

static void raise_signal(void *self) {
  (void)self;
  raise(SIGURG);
}

static void run_a_turn(void) {
  int alive = rondo_run_turn(loop, false);
  CHECK(loop_flags & RONDO_LOOP_LIBUV_RULES ? alive >= 0 : alive == -EBUSY);
}

static void meddle_with_loop(void *self) {
  unsigned choice = below(4);
  if (choice == 0) rondo_stop(loop);
  if (choice == 1) CHECK(rondo_walk(loop, visit, self) == 0);
  if (choice == 2) CHECK(rondo_loop_destroy(loop) == -EBUSY);
  if (choice == 3) mischief_nest(run_a_turn);
}

static void on_doorbell(void *unused) { mischief("wake-up", unused); }

static void on_heartbeat(void *id) {
  mischief("heartbeat", NULL);
  if (!mischief_is_over()) return;
  actors_close_all();
  promised_cancel_all();
  rondo_cancel(loop, *(rondo_id *)id);
}

static void play(void) {
  loop_flags = below(16);
  rondo_loop_options options = {.size = sizeof options, .flags = loop_flags};
  CHECK(rondo_loop_create(&loop, &options) == 0);
  CHECK(rondo_wakeup_create(loop, &doorbell, on_doorbell, NULL) == 0 && !rondo_unref(doorbell));
  CHECK(rondo_set_rejection_hook(loop, on_rejection, NULL) == 0);
  for (int i = 0; i < 4; i++) CHECK(rondo_promise_create(loop, &promises[i]) == 0);
  rondo_id heartbeat = rondo_set_timer(loop, 0, RONDO_TIMER_GRAIN, on_heartbeat, &heartbeat);
  while (rondo_loop_alive(loop))
    CHECK((below(2) ? rondo_run(loop) : rondo_run_turn(loop, below(2))) >= 0);
  CHECK(world_is_empty() && rondo_loop_destroy(loop) == 0);
}

int main(void) {
  static const deed deeds[] = {
      {queue_call, 3},  {set_immediate, 3}, {set_timer, 4},        {meddle_with_id, 8},
      {start_job, 4},   {use_stream, 8},    {shut_down, 1},        {meddle_with_promise, 4},
      {make_tcp, 3},    {make_pair, 1},     {connect_in_vain, 1},  {send_datagrams, 3},
      {make_handle, 4}, {spawn, 1},         {toggle, 6},           {set_ref, 1},
      {close_one, 6},   {raise_signal, 2},  {meddle_with_loop, 3},
  };
  mischief_run_seeds(deeds, sizeof deeds / sizeof *deeds, play);
}
