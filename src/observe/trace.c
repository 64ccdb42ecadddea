#include "observe/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loop/loop.h"
#include "observe/trace_code.h"
#include "observe/trace_file.h"
#include "observe/trace_output.h"
#include "os/call_stack.h"

#define DEFAULT_MAX_SIZE ((uint64_t)64 << 20)

typedef struct tracer {
  observer observer;
  output_listener listener;
  trace_file file;
  char *directory;
  uint64_t max_size;
  unsigned forks;     /* fork_count in the process that owns the file */
  origin last_before; /* the last origin from before the file */
  uint32_t texts, engine_schedules;
  uint32_t turn;
  bool in_turn;
  bool has_engine;
  volatile bool adding; /* a signal handler's output must not land inside a record */
  code_cache codes;
} tracer;

static tracer *tracer_of(observer *self) { return CONTAINER_OF(self, tracer, observer); }

static __attribute__((noinline)) int open_file(tracer *tracer, origin last_before) {
  tracer->forks = fork_count;
  tracer->last_before = last_before;
  tracer->texts = tracer->engine_schedules = 0;
  memset(&tracer->codes, 0, sizeof tracer->codes);
  return trace_file_open(&tracer->file, tracer->directory, tracer->max_size);
}

/* The child of a fork gets a file of its own, once it uses the loop. */
static bool is_recording(tracer *tracer, const rondo_loop *loop) {
  if (tracer->forks != fork_count) {
    trace_file_close(&tracer->file);
    open_file(tracer, loop->observers.last_origin);
  }
  return !trace_file_full(&tracer->file);
}

static bool add(tracer *tracer, const rondo_record *record, const void *bytes) {
  tracer->adding = true;
  atomic_signal_fence(memory_order_seq_cst);
  bool added = trace_file_add(&tracer->file, record, bytes);
  atomic_signal_fence(memory_order_seq_cst);
  tracer->adding = false;
  return added;
}

static void add_own(tracer *tracer, const rondo_loop *loop, rondo_record record) {
  record.flags |= RONDO_RECORD_OF_LOOP;
  if (is_recording(tracer, loop)) add(tracer, &record, NULL);
}

static uint32_t code_id(tracer *tracer, void *const *frames, size_t count) {
  uint32_t *id = code_cache_slot(&tracer->codes, frames, count);
  if (*id) return *id;
  int program_errno = errno;
  size_t size = 0;
  char *text = code_describe(frames, count, &size);
  rondo_record record = {.type = RONDO_RECORD_CODE, .id = tracer->texts + 1, .value = size};
  if (text && add(tracer, &record, text)) *id = ++tracer->texts;
  free(text);
  errno = program_errno;
  return *id;
}

/* Which of the frames is the program's is decided when the recording is read. */
static uint32_t place_here(tracer *tracer) {
  void *frames[MAX_FRAMES];
  int count = call_stack(frames, MAX_FRAMES);
  for (int i = 0; i < count; i++) frames[i] = (char *)frames[i] - 1; /* inside the call */
  return code_id(tracer, frames, (size_t)count);
}

/* The loop's schedules have the even ids, an engine's the odd ones. */
static uint32_t schedule_id(const tracer *tracer, origin from) {
  return from > tracer->last_before && !tracer->has_engine ? 2 * (from - tracer->last_before) : 0;
}

static bool describes_itself(tracer *tracer, const rondo_loop *loop) {
  return !tracer->has_engine && is_recording(tracer, loop);
}

static void on_scheduled(observer *self, rondo_loop *loop, origin made, rondo_kind kind) {
  tracer *tracer = tracer_of(self);
  if (!describes_itself(tracer, loop)) return;
  rondo_record record = {.type = RONDO_RECORD_SCHEDULE, .kind = kind};
  record.id = schedule_id(tracer, made);
  record.place = place_here(tracer);
  add_own(tracer, loop, record);
}

static void on_cancelled(observer *self, rondo_loop *loop, origin from) {
  tracer *tracer = tracer_of(self);
  uint32_t id = describes_itself(tracer, loop) ? schedule_id(tracer, from) : 0;
  if (id) add_own(tracer, loop, (rondo_record){.type = RONDO_RECORD_CANCEL, .id = id});
}

static void add_current(tracer *tracer, rondo_loop *loop, rondo_record_type type) {
  const callback_frame *current = &loop->observers.current;
  rondo_record record = {.type = (uint8_t)type, .kind = current->kind};
  if (describes_itself(tracer, loop)) {
    record.name = code_id(tracer, &(void *){(void *)current->code}, 1);
    if (type == RONDO_RECORD_BEGIN) record.id = schedule_id(tracer, current->from);
  } else { /* A brief record will do. */
    record.queue = (uint8_t)record.kind;
    record.kind = 0;
  }
  add_own(tracer, loop, record);
}

static void on_begin(observer *self, rondo_loop *loop) {
  tracer *tracer = tracer_of(self);
  if (!tracer->has_engine) output_claim(&tracer->listener);
  add_current(tracer, loop, RONDO_RECORD_BEGIN);
}

static void on_named(observer *self, rondo_loop *loop) {
  if (!tracer_of(self)->has_engine) add_current(tracer_of(self), loop, RONDO_RECORD_ENTER);
}

static void on_end(observer *self, rondo_loop *loop) {
  add_own(tracer_of(self), loop, (rondo_record){.type = RONDO_RECORD_END});
}

static bool may_begin_turn(const rondo_loop *loop) {
  if (loop->phase == RONDO_PHASE_TIMERS) return loop->flags & RONDO_LOOP_TIMERS_FIRST;
  return loop->phase != RONDO_PHASE_NONE && loop->phase <= RONDO_PHASE_POLL;
}

static void on_phase(observer *self, rondo_loop *loop) {
  tracer *tracer = tracer_of(self);
  if (!tracer->in_turn && may_begin_turn(loop)) {
    tracer->in_turn = true;
    if (!tracer->turn++ && is_recording(tracer, loop)) tracer->file.header->tid = gettid();
  }
  if (loop->phase == RONDO_PHASE_CHECK) tracer->in_turn = false;
  add_own(tracer, loop,
          (rondo_record){.type = RONDO_RECORD_PHASE, .queue = loop->phase, .id = tracer->turn});
}

static void on_wait_begin(observer *self, rondo_loop *loop, rondo_time timeout) {
  add_own(tracer_of(self), loop, (rondo_record){.type = RONDO_RECORD_WAIT, .value = timeout});
}

static void on_wait_end(observer *self, rondo_loop *loop, bool found) {
  add_own(tracer_of(self), loop, (rondo_record){.type = RONDO_RECORD_WOKE, .id = found});
}

static void on_output(output_listener *listener, int fd, const void *bytes, size_t size) {
  tracer *tracer = CONTAINER_OF(listener, struct tracer, listener);
  if (tracer->has_engine || tracer->adding || tracer->forks != fork_count) return;
  add(tracer, &(rondo_record){.type = RONDO_RECORD_OUTPUT, .id = (uint32_t)fd, .value = size},
      bytes);
}

static void release(tracer *tracer) {
  trace_file_close(&tracer->file);
  free(tracer->directory);
  free(tracer);
}

static void on_destroy(observer *self, rondo_loop *loop) {
  (void)loop;
  output_unlisten(&tracer_of(self)->listener);
  release(tracer_of(self));
}

static const observer_ops tracer_ops = {
    .scheduled = on_scheduled,
    .cancelled = on_cancelled,
    .begin = on_begin,
    .named = on_named,
    .end = on_end,
    .phase = on_phase,
    .wait_begin = on_wait_begin,
    .wait_end = on_wait_end,
    .destroy = on_destroy,
};

int rondo_trace_start(rondo_loop *loop, const char *directory, uint64_t max_size) {
  int error = directory ? loop_check(loop) : -EINVAL;
  if (error) return error;
  if (observer_find(loop, &tracer_ops)) return -EALREADY;
  tracer *tracer = calloc(1, sizeof *tracer);
  if (!tracer) return -ENOMEM;
  tracer->max_size = max_size ? max_size : DEFAULT_MAX_SIZE;
  tracer->directory = realpath(directory, NULL);
  error = tracer->directory ? open_file(tracer, loop->observers.last_origin) : -errno;
  if (error) {
    release(tracer);
    return error;
  }
  tracer->listener.wrote = on_output;
  output_listen(&tracer->listener);
  observer_add(loop, &tracer->observer, &tracer_ops);
  /* Marks the start. */
  add_own(tracer, loop, (rondo_record){.type = RONDO_RECORD_PHASE, .queue = loop->phase});
  return 0;
}

void trace_start_if_asked(rondo_loop *loop) {
  const char *directory = secure_getenv("RONDO_TRACE");
  if (!directory || !*directory) return;
  const char *size = secure_getenv("RONDO_TRACE_MAX_SIZE");
  int error = rondo_trace_start(loop, directory, size ? strtoull(size, NULL, 10) : 0);
  /* The trace itself tells of its limit, and a child may outlive it. */
  if (error && error != -ENOSPC && error != -ENOENT)
    fprintf(stderr, "rondo: process %d is not traced: %s: %s\n", getpid(), directory,
            strerror(-error));
}

static bool is_for_engines(unsigned type) {
  return type < RONDO_RECORD_CODE || (type > RONDO_RECORD_WOKE && type <= RONDO_RECORD_WORKER_EXIT);
}

__attribute__((flatten)) int64_t rondo_trace_add(rondo_loop *loop, const rondo_record *given,
                                                 const void *bytes) {
  int error = given && is_for_engines(given->type) ? loop_check(loop) : -EINVAL;
  if (error) return error;
  rondo_record record = *given;
  bool has_bytes = RONDO_RECORDS_WITH_BYTES >> record.type & 1;
  if (has_bytes != (bytes != NULL) || (has_bytes && record.value > UINT32_MAX)) return -EINVAL;
  observer *found = observer_find(loop, &tracer_ops);
  if (!found) return -ENOENT;
  tracer *tracer = tracer_of(found);
  if (!is_recording(tracer, loop)) return -ENOSPC;
  tracer->has_engine = true;
  uint32_t made = 0;
  if (record.type == RONDO_RECORD_TEXT) made = record.id = ++tracer->texts;
  if (record.type == RONDO_RECORD_SCHEDULE) made = record.id = 2 * tracer->engine_schedules++ + 1;
  record.flags &= RONDO_RECORD_INTERNAL | RONDO_RECORD_REPEATS;
  return add(tracer, &record, bytes) ? (int64_t)made : -ENOSPC;
}
