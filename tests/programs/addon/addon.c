/* Exports one function. It takes a relay through the parts of libuv that addons use most, on the
 * loop of the thread that calls it, and then gives the names of the steps to its callback. */
#include <node_api.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

typedef struct relay {
  napi_env env;
  napi_ref callback;
  uv_loop_t *loop;
  uv_timer_t timer;
  uv_work_t work;
  uv_fs_t stat;
  uv_thread_t thread;
  uv_async_t wakeup;
  uv_poll_t poll;
  uv_process_t child;
  uv_file pipe[2];
  char steps[128];
} relay;

static void note(relay *self, bool went_well, const char *step) {
  size_t used = strlen(self->steps);
  snprintf(self->steps + used, sizeof self->steps - used, "%s%s ", went_well ? "" : "!", step);
}

static void finish(uv_handle_t *child) {
  relay *self = child->data;
  napi_handle_scope scope;
  napi_value callback, steps;
  napi_open_handle_scope(self->env, &scope);
  napi_get_reference_value(self->env, self->callback, &callback);
  napi_create_string_utf8(self->env, self->steps, strlen(self->steps) - 1, &steps);
  napi_make_callback(self->env, NULL, callback, callback, 1, &steps, NULL);
  napi_close_handle_scope(self->env, scope);
  napi_delete_reference(self->env, self->callback);
  free(self);
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal) {
  note(child->data, status == 3 && !signal, "child");
  uv_close((uv_handle_t *)child, finish);
}

static void start_child(uv_handle_t *poll) {
  relay *self = poll->data;
  close(self->pipe[0]);
  close(self->pipe[1]);
  char *arguments[] = {"sh", "-c", "exit 3", NULL};
  uv_spawn(self->loop, &self->child,
           &(uv_process_options_t){.exit_cb = on_child_exit, .file = "sh", .args = arguments});
}

static void on_readable(uv_poll_t *poll, int status, int events) {
  note(poll->data, !status && events == UV_READABLE, "poll");
  uv_close((uv_handle_t *)poll, start_child);
}

static void start_poll(uv_handle_t *wakeup) {
  relay *self = wakeup->data;
  uv_pipe(self->pipe, 0, 0);
  uv_poll_init(self->loop, &self->poll, self->pipe[0]);
  uv_poll_start(&self->poll, UV_READABLE, on_readable);
  if (write(self->pipe[1], "x", 1) != 1) abort();
}

static void on_wakeup(uv_async_t *wakeup) {
  relay *self = wakeup->data;
  note(self, uv_thread_join(&self->thread) == 0, "async");
  uv_close((uv_handle_t *)wakeup, start_poll);
}

static void close_timer(uv_timer_t *timer) { uv_close((uv_handle_t *)timer, NULL); }

static void run_own_loop(void *context) {
  relay *self = context;
  uv_loop_t loop;
  uv_timer_t timer;
  uv_loop_init(&loop);
  uv_timer_init(&loop, &timer);
  uv_timer_start(&timer, close_timer, 1, 0);
  note(self, uv_run(&loop, UV_RUN_DEFAULT) == 0 && uv_loop_close(&loop) == 0, "own-loop");
  uv_async_send(&self->wakeup);
}

static void on_stat(uv_fs_t *request) {
  relay *self = request->data;
  note(self, S_ISDIR(uv_fs_get_statbuf(request)->st_mode), "stat");
  uv_fs_req_cleanup(request);
  uv_async_init(self->loop, &self->wakeup, on_wakeup);
  uv_thread_create(&self->thread, run_own_loop, self);
}

static void work(uv_work_t *request) { note(request->data, true, "work"); }

static void after_work(uv_work_t *request, int status) {
  relay *self = request->data;
  note(self, !status, "after-work");
  uv_fs_stat(self->loop, &self->stat, "/", on_stat);
}

static void on_timer(uv_timer_t *timer) {
  relay *self = timer->data;
  note(self, uv_handle_get_loop((uv_handle_t *)timer) == self->loop, "timer");
  close_timer(timer);
  uv_queue_work(self->loop, &self->work, work, after_work);
}

static napi_value start(napi_env env, napi_callback_info call) {
  relay *self = calloc(1, sizeof *self);
  if (!self) abort();
  napi_value callback;
  napi_get_cb_info(env, call, &(size_t){1}, &callback, NULL, NULL);
  napi_create_reference(env, callback, 1, &self->callback);
  napi_get_uv_event_loop(env, &self->loop);
  self->env = env;
  self->timer.data = self->work.data = self->stat.data = self;
  self->wakeup.data = self->poll.data = self->child.data = self;
  uv_timer_init(self->loop, &self->timer);
  uv_timer_start(&self->timer, on_timer, 1, 0);
  return NULL;
}

NAPI_MODULE_INIT() {
  napi_create_function(env, "relay", NAPI_AUTO_LENGTH, start, NULL, &exports);
  return exports;
}
