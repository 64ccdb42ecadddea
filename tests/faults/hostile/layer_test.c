/* Random calls of libuv's from inside every kind of callback. Each handle and request is freed as
 * soon as libuv allows, so ASan sees any later use. */
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <uv.h>

#include "../mischief.h"

enum { MAX_ACTORS = 24, MAX_JOBS = 16 };

typedef struct actor {
  union uv_any_handle as;
  bool started, is_listener;
  int owed; /* callbacks of its requests */
  int fd;   /* closed with it, unless 0 */
  size_t sent, received;
} actor;

static uv_loop_t loop;
static actor *actors[MAX_ACTORS];
static uv_req_t *jobs[MAX_JOBS];
static size_t records;

/* The books */

static actor *actor_new(void) {
  for (size_t i = 0; i < MAX_ACTORS && !mischief_is_over(); i++) {
    if (actors[i]) continue;
    records++;
    return actors[i] = calloc(1, sizeof(actor));
  }
  return NULL;
}

#define TYPE(name) (1U << UV_##name)

static bool fits(const actor *one, unsigned types) {
  return one && types >> one->as.handle.type & 1;
}

/* An open actor of one of these types, often `self`; or NULL. */
static actor *pick(actor *self, unsigned types) {
  for (size_t i = 0; i < MAX_ACTORS; i++)
    if (actors[i] == self && fits(self, types) && below(2)) return self;
  for (size_t i = 0, start = below(MAX_ACTORS); i < MAX_ACTORS; i++)
    if (fits(actors[(start + i) % MAX_ACTORS], types)) return actors[(start + i) % MAX_ACTORS];
  return NULL;
}

static void on_closed(uv_handle_t *handle) {
  CHECK(!((actor *)handle)->owed);
  free(handle);
  records--;
  mischief("close", NULL);
}

static void close_actor(actor *open) {
  for (size_t i = 0; i < MAX_ACTORS; i++)
    if (actors[i] == open) actors[i] = NULL;
  uv_close(&open->as.handle, on_closed);
  CHECK(uv_is_closing(&open->as.handle) && !uv_is_active(&open->as.handle));
  if (open->fd) CHECK(close(open->fd) == 0);
}

static void called(void *handle) {
  CHECK(((actor *)handle)->started && !uv_is_closing(handle));
  mischief(uv_handle_type_name(((uv_handle_t *)handle)->type), handle);
}

static void *request_new(actor *owner) {
  uv_req_t *request = calloc(1, sizeof(union uv_any_req));
  request->data = owner;
  if (owner) owner->owed++;
  records++;
  return request;
}

static void request_free(uv_req_t *request) {
  for (size_t i = 0; i < MAX_JOBS; i++)
    if (jobs[i] == request) jobs[i] = NULL;
  if (request->data) ((actor *)request->data)->owed--;
  free(request);
  records--;
}

static bool accepted(void *request, int status) {
  if (status < 0) request_free(request);
  return status >= 0;
}

static void finished(void *request) {
  const char *kind = uv_req_type_name(((uv_req_t *)request)->type);
  actor *owner = ((uv_req_t *)request)->data;
  request_free(request);
  mischief(kind, owner);
}

/* Callbacks that do nothing else */

#define UNUSED __attribute__((unused))
static void on_write(uv_write_t *request, UNUSED int status) { finished(request); }
static void on_connect(uv_connect_t *request, UNUSED int status) { finished(request); }
static void on_shutdown(uv_shutdown_t *request, UNUSED int status) { finished(request); }
static void on_send(uv_udp_send_t *request, UNUSED int status) { finished(request); }
static void on_work(uv_work_t *request, UNUSED int status) { finished(request); }
static void work(UNUSED uv_work_t *request) {}
static void on_timer(uv_timer_t *handle) { called(handle); }
static void on_idle(uv_idle_t *handle) { called(handle); }
static void on_prepare(uv_prepare_t *handle) { called(handle); }
static void on_check(uv_check_t *handle) { called(handle); }
static void on_async(uv_async_t *handle) { called(handle); }
static void on_signal(uv_signal_t *handle, UNUSED int signal) { called(handle); }
static void on_poll(uv_poll_t *handle, UNUSED int status, UNUSED int events) { called(handle); }
static void on_exit_of(uv_process_t *child, UNUSED int64_t code, UNUSED int signal) {
  called(child);
}

static void on_event(uv_fs_event_t *handle, UNUSED const char *name, UNUSED int events,
                     UNUSED int status) {
  called(handle);
}

static void on_change(uv_fs_poll_t *handle, UNUSED int status, UNUSED const uv_stat_t *before,
                      UNUSED const uv_stat_t *now) {
  called(handle);
}

static void on_file(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
  finished(request);
}

static void on_addresses(uv_getaddrinfo_t *request, UNUSED int status, struct addrinfo *answers) {
  uv_freeaddrinfo(answers);
  finished(request);
}

/* Jobs */

static void start_job(UNUSED void *self) {
  void *job = request_new(NULL);
  unsigned choice = below(4);
  CHECK((choice == 0   ? uv_queue_work(&loop, job, work, on_work)
         : choice == 1 ? uv_fs_stat(&loop, job, ".", on_file)
         : choice == 2 ? uv_fs_chmod(&loop, job, ".", 0700, on_file)
                       : uv_getaddrinfo(&loop, job, on_addresses, "127.0.0.1", NULL, NULL)) == 0);
  jobs[below(MAX_JOBS)] = job;
}

/* libuv breaks its lists if a job is cancelled twice. */
static void cancel_job(UNUSED void *self) {
  uv_req_t **job = &jobs[below(MAX_JOBS)];
  int status = *job ? uv_cancel(*job) : 0;
  CHECK(status == 0 || status == UV_EBUSY);
  *job = NULL;
}

/* Streams and datagrams */

static void allocate(UNUSED uv_handle_t *handle, UNUSED size_t suggested, uv_buf_t *buffer) {
  unsigned size = below(4) ? 4096 : 100;
  *buffer = uv_buf_init(malloc(size), size);
}

static void write_bytes(actor *stream, unsigned size) {
  uv_write_t *request = request_new(stream);
  uv_buf_t bytes = uv_buf_init((char *)bytes_from(stream->sent), size);
  if (accepted(request, uv_write(request, &stream->as.stream, &bytes, 1, on_write)))
    stream->sent += size;
}

static void on_read(uv_stream_t *handle, ssize_t size, const uv_buf_t *buffer) {
  actor *stream = (actor *)handle;
  if (size > 0) check_bytes(&stream->received, buffer->base, (size_t)size);
  free(buffer->base);
  if (size > 0 && below(16) && !mischief_is_over()) write_bytes(stream, 1 + below(100));
  called(stream);
}

static void on_datagram(uv_udp_t *socket, ssize_t size, const uv_buf_t *buffer,
                        UNUSED const struct sockaddr *from, UNUSED unsigned flags) {
  if (size > 0) check_bytes(&(size_t){0}, buffer->base, (size_t)size);
  free(buffer->base);
  called(socket);
}

static void set_started(actor *one, bool on) {
  union uv_any_handle *as = &one->as;
  one->started = on;
  switch (one->is_listener ? UV_PROCESS : as->handle.type) {
    case UV_TIMER:
      on ? uv_timer_start(&as->timer, on_timer, below(2), below(2)) : uv_timer_stop(&as->timer);
      break;
    case UV_IDLE:
      on ? uv_idle_start(&as->idle, on_idle) : uv_idle_stop(&as->idle);
      break;
    case UV_PREPARE:
      on ? uv_prepare_start(&as->prepare, on_prepare) : uv_prepare_stop(&as->prepare);
      break;
    case UV_CHECK:
      on ? uv_check_start(&as->check, on_check) : uv_check_stop(&as->check);
      break;
    case UV_POLL:
      on ? uv_poll_start(&as->poll, UV_WRITABLE, on_poll) : uv_poll_stop(&as->poll);
      break;
    case UV_SIGNAL:
      on ? (below(2) ? uv_signal_start : uv_signal_start_oneshot)(&as->signal, on_signal, SIGURG)
         : uv_signal_stop(&as->signal);
      break;
    case UV_FS_EVENT:
      on ? uv_fs_event_start(&as->fs_event, on_event, ".", 0) : uv_fs_event_stop(&as->fs_event);
      break;
    case UV_FS_POLL:
      on ? uv_fs_poll_start(&as->fs_poll, on_change, "none", 1) : uv_fs_poll_stop(&as->fs_poll);
      break;
    case UV_UDP:
      on ? uv_udp_recv_start(&as->udp, allocate, on_datagram) : uv_udp_recv_stop(&as->udp);
      break;
    case UV_TCP:
    case UV_NAMED_PIPE:
      on ? uv_read_start(&as->stream, allocate, on_read) : uv_read_stop(&as->stream);
      break;
    default:
      one->started = true;
      if (as->handle.type == UV_ASYNC) uv_async_send(&as->async);
  }
}

static void use_stream(void *self) {
  actor *stream = pick(self, TYPE(TCP) | TYPE(NAMED_PIPE));
  if (!stream || stream->is_listener) return;
  if (below(8)) {
    write_bytes(stream, below(4) ? below(100) : PAYLOAD_SIZE / 2);
  } else {
    uv_shutdown_t *request = request_new(stream);
    accepted(request, uv_shutdown(request, &stream->as.stream, on_shutdown));
  }
}

/* A client that is not taken pauses the listener. */
static void on_connection(uv_stream_t *listener, int status) {
  CHECK(status == 0);
  actor *made = below(16) ? actor_new() : NULL;
  if (made) {
    CHECK(uv_tcp_init(&loop, &made->as.tcp) == 0 && uv_accept(listener, &made->as.stream) == 0);
    uv_tcp_nodelay(&made->as.tcp, 1);
    set_started(made, true);
  }
  called(listener);
}

static void make_tcp(void *self) {
  actor *other = pick(self, TYPE(TCP)), *made = actor_new();
  if (!made) return;
  struct sockaddr_in address;
  struct sockaddr *any = (struct sockaddr *)&address;
  CHECK(uv_tcp_init(&loop, &made->as.tcp) == 0 && uv_ip4_addr("127.0.0.1", 0, &address) == 0);
  made->is_listener = !other || !other->is_listener;
  if (made->is_listener) {
    CHECK(!uv_tcp_bind(&made->as.tcp, any, 0) && !uv_listen(&made->as.stream, 1000, on_connection));
  } else {
    CHECK(uv_tcp_getsockname(&other->as.tcp, any, &(int){sizeof address}) == 0);
    CHECK(uv_tcp_connect(request_new(made), &made->as.tcp, any, on_connect) == 0);
    uv_tcp_nodelay(&made->as.tcp, 1);
  }
  set_started(made, true);
}

static void make_pair(UNUSED void *self) {
  int ends[2];
  CHECK(uv_socketpair(SOCK_STREAM, 0, ends, 0, 0) == 0);
  for (int i = 0; i < 2; i++) {
    actor *made = actor_new();
    if (!made) {
      close(ends[i]);
      continue;
    }
    CHECK(uv_pipe_init(&loop, &made->as.pipe, 0) == 0 && !uv_pipe_open(&made->as.pipe, ends[i]));
    uv_send_buffer_size(&made->as.handle, &(int){4096});
    set_started(made, true);
  }
}

static void send_datagram(void *self) {
  actor *from = pick(self, TYPE(UDP)), *to = pick(self, TYPE(UDP));
  struct sockaddr address;
  if (!from || uv_udp_getsockname(&to->as.udp, &address, &(int){sizeof address})) return;
  uv_buf_t bytes = uv_buf_init((char *)bytes_from(0), below(100));
  CHECK(uv_udp_send(request_new(from), &from->as.udp, &bytes, 1, &address, on_send) == 0);
}

/* Other handles */

static int init(actor *made) {
  union uv_any_handle *as = &made->as;
  struct sockaddr_in address;
  switch (below(10)) {
    case 0:
      return uv_idle_init(&loop, &as->idle);
    case 1:
      return uv_prepare_init(&loop, &as->prepare);
    case 2:
      return uv_check_init(&loop, &as->check);
    case 3:
      return uv_async_init(&loop, &as->async, on_async);
    case 4:
      return uv_poll_init(&loop, &as->poll, made->fd = eventfd(0, EFD_CLOEXEC));
    case 5:
      return uv_signal_init(&loop, &as->signal);
    case 6:
      return uv_fs_event_init(&loop, &as->fs_event);
    case 7:
      return uv_fs_poll_init(&loop, &as->fs_poll);
    case 8:
      return uv_udp_init(&loop, &as->udp) || uv_ip4_addr("127.0.0.1", 0, &address) ||
             uv_udp_bind(&as->udp, (struct sockaddr *)&address, 0);
    default:
      return uv_timer_init(&loop, &as->timer);
  }
}

static void make_handle(UNUSED void *self) {
  actor *made = actor_new();
  if (!made) return;
  CHECK(init(made) == 0);
  set_started(made, true);
}

static void spawn(UNUSED void *self) {
  actor *made = below(8) ? NULL : actor_new();
  if (!made) return;
  char *arguments[] = {below(4) ? "/bin/true" : "./none", NULL};
  uv_process_options_t options = {
      .exit_cb = on_exit_of, .file = arguments[0], .args = arguments, .env = (char *[]){NULL}};
  made->started = uv_spawn(&loop, &made->as.process, &options) == 0;
}

static void toggle(void *self) {
  actor *one = pick(self, ~0U);
  if (one) set_started(one, below(3));
}

static void set_ref(void *self) {
  actor *one = pick(self, ~0U);
  if (one) (below(2) ? uv_ref : uv_unref)(&one->as.handle);
}

static void close_one(void *self) {
  actor *one = pick(self, ~0U);
  if (one) close_actor(one);
}

static void visit(UNUSED uv_handle_t *handle, void *self) {
  if (!below(8)) (below(2) ? close_one : make_handle)(self);
}

static void meddle_with_loop(void *self) {
  unsigned choice = below(4);
  if (choice == 0) uv_stop(&loop);
  if (choice == 1) uv_walk(&loop, visit, self);
  if (choice == 2) CHECK(uv_loop_close(&loop) == UV_EBUSY);
  if (choice == 3) raise(SIGURG);
}

static void on_heartbeat(uv_idle_t *heartbeat) {
  mischief("heartbeat", NULL);
  if (!mischief_is_over()) return;
  for (actor *open; (open = pick(NULL, ~0U));) close_actor(open);
  uv_close((uv_handle_t *)heartbeat, NULL);
}

static void play(void) {
  uv_idle_t heartbeat;
  CHECK(uv_loop_init(&loop) == 0 && uv_idle_init(&loop, &heartbeat) == 0);
  CHECK(uv_idle_start(&heartbeat, on_heartbeat) == 0);
  while (uv_run(&loop, (uv_run_mode)below(3))) continue;
  CHECK(records == 0 && uv_loop_close(&loop) == 0);
}

int main(void) {
  static const deed deeds[] = {
      {start_job, 4}, {cancel_job, 3},    {use_stream, 8},  {make_tcp, 3},
      {make_pair, 1}, {send_datagram, 3}, {make_handle, 5}, {spawn, 1},
      {toggle, 6},    {set_ref, 1},       {close_one, 6},   {meddle_with_loop, 3},
  };
  /* libuv keeps descriptors for the process from its first loop on. */
  CHECK(uv_loop_init(&loop) == 0 && uv_loop_close(&loop) == 0);
  mischief_run_seeds(deeds, sizeof deeds / sizeof *deeds, play);
}
