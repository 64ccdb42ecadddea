/* interpreter_program [--checkpoint-per-phase] FILE: interpreter.js, through the C API.
 *
 * Values and contexts are on the heap, and promises are released once the program can no longer
 * name them, so a sanitizer sees any fault of ownership. */
#include <inttypes.h>
#include <jansson.h>
#include <rondo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/test.h"

enum { WINDOW = 8, REPORTS_WITH_BODY = 3 };

/* The context of a callback, or the value of a promise. */
typedef struct item {
  size_t mark; /* NOT_A_LIST, where rondo_outcomes has its count */
  int id;
  const json_t *operation;
  rondo_id timer;
  int beats;
} item;

#define NOT_A_LIST SIZE_MAX

/* The newest of their kind. */
typedef struct window {
  void *entries[WINDOW];
  int count;
} window;

static struct {
  rondo_loop *loop;
  window promises, undecided, timers;
  item **timer_items; /* a timer's context outlives it, since any callback may still cancel it */
  int last_id, reports, items_alive;
} now;

static void run(const json_t *body);

static int number(const json_t *object, const char *key) {
  return (int)json_integer_value(json_object_get(object, key));
}

static bool has(const json_t *object, const char *key, const char *text) {
  return strcmp(json_string_value(json_object_get(object, key)), text) == 0;
}

static item *new_item(const json_t *operation) {
  item *made = malloc(sizeof *made);
  *made = (item){.mark = NOT_A_LIST, .id = ++now.last_id, .operation = operation};
  now.items_alive++;
  return made;
}

static void free_item(void *item) {
  now.items_alive--;
  free(item);
}

static void *recent(const window *window, int back) {
  int reach = window->count < WINDOW ? window->count : WINDOW;
  return window->entries[(window->count - 1 - back % reach) % WINDOW];
}

/* Gives the entry that drops out, or NULL. */
static void *push(window *window, void *entry) {
  void **slot = &window->entries[window->count++ % WINDOW];
  void *oldest = *slot;
  *slot = entry;
  return oldest;
}

static void push_promise(window *window, rondo_promise *promise) {
  rondo_promise *oldest = push(window, promise);
  if (oldest) assert_ok(rondo_promise_release(oldest));
}

#define BEGIN_EVENT(...) (printf("%" PRIu64 " ", rondo_clock() / 1000), printf(__VA_ARGS__))
#define LOG(...) (BEGIN_EVENT(__VA_ARGS__), putchar('\n'))

static void describe(const void *value) {
  const rondo_outcomes *list = value;
  if (!value || value == RONDO_PROMISE_CYCLE) {
    printf(value ? "cycle" : "nothing");
  } else if (*(const size_t *)value == NOT_A_LIST) {
    printf("%d", ((const item *)value)->id);
  } else {
    putchar('[');
    for (size_t at = 0; at < list->count; at++) {
      putchar(list->items[at].rejected ? '-' : '+');
      describe(list->items[at].value);
    }
    putchar(']');
  }
}

static void run_body(const char *event, const item *callback) {
  LOG("%s %d", event, callback->id);
  run(json_object_get(callback->operation, "body"));
}

static void on_tick(void *callback) {
  run_body("tick", callback);
  free_item(callback);
}

static void on_microtask(void *callback) {
  run_body("microtask", callback);
  free_item(callback);
}

static void on_contents(void *callback, int64_t size, char *data) {
  assert_ok(size);
  free(data);
  run_body("run", callback);
  free_item(callback);
}

static void cancel(const item *timer) {
  rondo_cancel(now.loop, timer->timer);
  LOG("cancel %d", timer->id);
}

static void on_timer(void *callback) { run_body("run", callback); }

static void on_beat(void *callback) {
  item *interval = callback;
  run_body("run", interval);
  if (--interval->beats > 0)
    LOG("again %d", interval->id);
  else
    cancel(interval);
}

static void react(const char *event, const char *key, item *callback, void *value,
                  rondo_promise *result) {
  const json_t *reaction = json_object_get(callback->operation, key);
  BEGIN_EVENT("%s %d ", event, callback->id);
  describe(value);
  putchar('\n');
  run(json_object_get(reaction, "body"));
  if (has(reaction, "ends", "value"))
    assert_ok(rondo_promise_resolve(result, new_item(NULL), free_item));
  if (has(reaction, "ends", "throw"))
    assert_ok(rondo_promise_reject(result, new_item(NULL), free_item));
  if (has(reaction, "ends", "same")) assert_ok(rondo_promise_resolve(result, value, NULL));
  if (has(reaction, "ends", "rethrow")) assert_ok(rondo_promise_reject(result, value, NULL));
  if (has(reaction, "ends", "adopt"))
    assert_ok(rondo_promise_adopt(result, recent(&now.promises, number(reaction, "other"))));
}

static void on_fulfilled(void *callback, void *value, rondo_promise *result) {
  react("fulfilled", "fulfilled", callback, value, result);
}

static void on_rejected(void *callback, void *value, rondo_promise *result) {
  react("rejected", "rejected", callback, value, result);
}

static void on_settled(void *callback, void *value, rondo_promise *result) {
  react("finally", "settled", callback, value, result);
}

static void on_unhandled(void *body, rondo_promise *promise, void *reason) {
  (void)promise;
  BEGIN_EVENT("unhandled ");
  describe(reason);
  putchar('\n');
  if (++now.reports <= REPORTS_WITH_BODY) run(body);
}

static void op_tick(const json_t *op) {
  assert_ok(rondo_next_tick(now.loop, on_tick, new_item(op)));
}

static void op_microtask(const json_t *op) {
  assert_ok(rondo_queue_microtask(now.loop, on_microtask, new_item(op)));
}

static item *new_timer(const json_t *op) {
  item *timer = new_item(op);
  now.timer_items = reallocarray(now.timer_items, (size_t)now.timers.count + 1, sizeof(item *));
  now.timer_items[now.timers.count] = timer;
  push(&now.timers, timer);
  return timer;
}

static void op_immediate(const json_t *op) {
  item *immediate = new_timer(op);
  assert_ok(immediate->timer = rondo_set_immediate(now.loop, on_timer, immediate));
  LOG("immediate %d", immediate->id);
}

static void op_timer(const json_t *op) {
  item *timer = new_timer(op);
  int delay = number(op, "delay");
  timer->beats = number(op, "beats");
  assert_ok(timer->timer = timer->beats ? rondo_set_interval(now.loop, delay, on_beat, timer)
                                        : rondo_set_timeout(now.loop, delay, on_timer, timer));
  LOG("timer %d %d", timer->id, delay);
}

static void op_read(const json_t *op) {
  item *read = new_item(op);
  assert_ok(rondo_file_read_all(now.loop, RONDO_SOURCE_DIR "/tests/nests/interpreter.js",
                                on_contents, read));
  LOG("read %d", read->id);
}

static void op_cancel(const json_t *op) {
  if (now.timers.count) cancel(recent(&now.timers, number(op, "timer")));
}

static void op_block(const json_t *op) {
  usleep((useconds_t)number(op, "milliseconds") * 1000);
  LOG("blocked");
}

static void op_promise(const json_t *op) {
  (void)op;
  rondo_promise *promise;
  assert_ok(rondo_promise_create(now.loop, &promise));
  assert_ok(rondo_promise_retain(promise));
  push_promise(&now.promises, promise);
  push_promise(&now.undecided, promise);
}

static void op_decide(const json_t *op) {
  rondo_promise *promise = recent(&now.undecided, number(op, "promise"));
  int error;
  if (has(op, "op", "adopt"))
    error = rondo_promise_adopt(promise, recent(&now.promises, number(op, "other")));
  else if (has(op, "op", "resolve"))
    error = rondo_promise_resolve(promise, new_item(NULL), free_item);
  else
    error = rondo_promise_reject(promise, new_item(NULL), free_item);
  assert_true(error == 0 || error == -EALREADY);
}

static void op_react(const json_t *op) {
  rondo_promise *source = recent(&now.promises, number(op, "promise")), *result;
  rondo_reaction_fn fulfilled = json_object_get(op, "fulfilled") ? on_fulfilled : NULL;
  rondo_reaction_fn rejected = json_object_get(op, "rejected") ? on_rejected : NULL;
  if (has(op, "op", "then"))
    assert_ok(rondo_promise_then(source, &result, fulfilled, rejected, new_item(op), free_item));
  else if (has(op, "op", "catch"))
    assert_ok(rondo_promise_catch(source, &result, rejected, new_item(op), free_item));
  else
    assert_ok(rondo_promise_finally(source, &result, on_settled, new_item(op), free_item));
  push_promise(&now.promises, result);
}

static void combine(const json_t *op, __typeof__(rondo_promise_all) *combinator) {
  const json_t *names = json_object_get(op, "inputs");
  size_t count = json_array_size(names);
  rondo_promise *inputs[count + 1], *result;
  for (size_t at = 0; at < count; at++)
    inputs[at] = recent(&now.promises, (int)json_integer_value(json_array_get(names, at)));
  assert_ok(combinator(now.loop, &result, inputs, count));
  push_promise(&now.promises, result);
}

static void op_all(const json_t *op) { combine(op, rondo_promise_all); }
static void op_any(const json_t *op) { combine(op, rondo_promise_any); }
static void op_race(const json_t *op) { combine(op, rondo_promise_race); }
static void op_all_settled(const json_t *op) { combine(op, rondo_promise_all_settled); }

static const struct {
  const char *name;
  void (*perform)(const json_t *op);
} operations[] = {
    {"tick", op_tick},
    {"microtask", op_microtask},
    {"immediate", op_immediate},
    {"timeout", op_timer},
    {"interval", op_timer},
    {"read", op_read},
    {"cancel", op_cancel},
    {"block", op_block},
    {"promise", op_promise},
    {"resolve", op_decide},
    {"reject", op_decide},
    {"adopt", op_decide},
    {"then", op_react},
    {"catch", op_react},
    {"finally", op_react},
    {"all", op_all},
    {"any", op_any},
    {"race", op_race},
    {"allSettled", op_all_settled},
};

static void run(const json_t *body) {
  for (size_t at = 0; at < json_array_size(body); at++) {
    const json_t *op = json_array_get(body, at);
    for (size_t kind = 0; kind < sizeof operations / sizeof *operations; kind++)
      if (has(op, "op", operations[kind].name)) operations[kind].perform(op);
  }
}

static void interpret(const json_t *program, unsigned flags) {
  memset(&now, 0, sizeof now);
  rondo_loop_options options = {.size = sizeof options, .flags = flags};
  assert_ok(rondo_loop_create(&now.loop, &options));
  json_t *on_report = json_object_get(program, "onUnhandled");
  assert_ok(rondo_set_rejection_hook(now.loop, on_unhandled, on_report));
  LOG("main");
  run(json_object_get(program, "main"));
  assert_ok(rondo_run(now.loop));
  assert_ok(rondo_loop_destroy(now.loop));
  for (int at = 0; at < now.timers.count; at++) free_item(now.timer_items[at]);
  free(now.timer_items);
  assert_int_equal(now.items_alive, 0);
  putchar('\n');
}

int main(int argc, char **argv) {
  bool per_phase = argc == 3 && strcmp(argv[1], "--checkpoint-per-phase") == 0;
  json_t *programs = json_load_file(argv[argc - 1], 0, NULL);
  assert_non_null(programs);
  for (size_t at = 0; at < json_array_size(programs); at++)
    interpret(json_array_get(programs, at), per_phase ? RONDO_LOOP_CHECKPOINT_PER_PHASE : 0);
  json_decref(programs);
  return 0;
}
