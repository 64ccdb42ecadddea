#include "loop/timer.h"

#include "loop/clock.h"
#include "loop/dispatch.h"
#include "loop/ticket.h"

_Static_assert(sizeof(rondo_timer) <= 64, "a timer fits in a cache line, and in a libuv timer");

#define LAST_EXPIRY (RONDO_NEVER / RONDO_TIMER_GRAIN)

void timers_init(timers *timers, rondo_time now) {
  timers->earliest = RONDO_NEVER;
  timers->pass_limit = 0;
  timers->interval = 0;
  list_init(&timers->next_pass);
  list_init(&timers->immediates);
  list_init(&timers->before_exit);
  list_init(&timers->exit);
  timers->active = timers->referenced_immediates = 0;
  timers->records = (slab){.size = sizeof(rondo_timer)};
  wheel_init(&timers->wheel, now / RONDO_TIMER_GRAIN);
}

void timers_destroy(timers *timers) { slab_destroy(&timers->records); }

rondo_timer *record_create(rondo_loop *loop, rondo_kind kind, rondo_fn fn, void *context) {
  rondo_timer *record = slab_take(&loop->timers.records);
  if (!record) return NULL;
  *record = (rondo_timer){.fn = fn,
                          .context = context,
                          .generation = record->generation,
                          .kind = kind,
                          .referenced = true};
  list_init(&record->entry.link);
  return record;
}

rondo_id record_id(const rondo_loop *loop, const rondo_timer *record) {
  return id_make(ID_TIMER, slab_index(&loop->timers.records, record), record->generation);
}

rondo_timer *record_find(rondo_loop *loop, rondo_id id) {
  rondo_timer *record =
      id_is_in(id, ID_TIMER) ? slab_at(&loop->timers.records, id_index(id)) : NULL;
  return record && record->generation == id_generation(id) && record->fn ? record : NULL;
}

static void count(rondo_loop *loop, const rondo_timer *record, bool in) {
  size_t step = in ? 1 : (size_t)-1;
  count_referenced(loop, step);
  if (record->kind == RONDO_KIND_IMMEDIATE) loop->timers.referenced_immediates += step;
}

void record_set_active(rondo_loop *loop, rondo_timer *record, bool active) {
  if (record->active == active) return;
  if (record->referenced) count(loop, record, active);
  loop->timers.active += active ? 1 : (size_t)-1;
  record->active = active;
}

static void set_referenced(rondo_loop *loop, rondo_timer *record, bool referenced) {
  if (record->referenced != referenced && record->active) count(loop, record, referenced);
  record->referenced = referenced;
}

static void stop(rondo_loop *loop, rondo_timer *timer) {
  wheel_remove(&loop->timers.wheel, &timer->entry);
  record_set_active(loop, timer, false);
}

void record_destroy(rondo_loop *loop, rondo_timer *record) {
  stop(loop, record);
  record->generation++;
  record->fn = NULL;
  slab_give(&loop->timers.records, record);
}

/* A timer that is started during the timers phase waits for the next one, even if it is due. */
static void start(rondo_loop *loop, rondo_timer *timer, rondo_time deadline) {
  uint64_t expiry = deadline ? (deadline - 1) / RONDO_TIMER_GRAIN + 1 : 0;
  timers *timers = &loop->timers;
  if (timer->active)
    wheel_remove(&timers->wheel, &timer->entry);
  else
    record_set_active(loop, timer, true);
  if (expiry <= LAST_EXPIRY && expiry * RONDO_TIMER_GRAIN < timers->earliest)
    timers->earliest = expiry * RONDO_TIMER_GRAIN;
  if (timers->pass_limit && expiry <= timers->pass_limit) {
    timer->entry.expiry = 0;
    list_append(&timers->next_pass, &timer->entry.link);
  } else {
    wheel_add(&timers->wheel, &timer->entry, expiry);
  }
}

static void start_after(rondo_loop *loop, rondo_timer *timer, rondo_time delay) {
  /* Counting from rondo_now could make the timer early. */
  rondo_time deadline = delay < LONGEST_DELAY ? rondo_clock() + delay : RONDO_NEVER;
  start(loop, timer, deadline);
  /* Node queues an interval again only when its callback returns, and so behind the timers of the
   * same delay that the callback started. */
  rondo_timer *interval = loop->timers.interval ? record_find(loop, loop->timers.interval) : NULL;
  if (interval && interval->delay == delay) start(loop, interval, deadline);
}

static void fire(rondo_loop *loop, rondo_timer *timer) {
  if (timer->repeats) {
    start_after(loop, timer, timer->delay);
    loop->timers.interval = record_id(loop, timer);
    DISPATCH_THEN(loop, loop->timers.interval = 0, RONDO_KIND_TIMER, timer->from, timer->fn,
                  timer->context);
    return;
  }
  record_set_active(loop, timer, false);
  bool has_id = timer->kind != RONDO_KIND_NONE;
  uint32_t generation = timer->generation;
  DISPATCH(loop, RONDO_KIND_TIMER, timer->from, timer->fn, timer->context);
  if (has_id && timer->generation == generation && !timer->active) record_destroy(loop, timer);
}

static __attribute__((noinline)) void fire_due(rondo_loop *loop) {
  timers *timers = &loop->timers;
  if (clock_update(loop) < timers->earliest) return;
  uint64_t limit = loop->now / RONDO_TIMER_GRAIN;
  uint64_t outer_limit = timers->pass_limit;
  timers->pass_limit = limit;
  for (wheel_entry *entry; (entry = wheel_take(&timers->wheel, limit));)
    fire(loop, CONTAINER_OF(entry, rondo_timer, entry));
  timers->pass_limit = outer_limit;
  list_splice(&timers->wheel.slots[WHEEL_DUE], &timers->next_pass);
  timers->earliest = timers_next(timers);
}

void timers_run(rondo_loop *loop) {
  if (loop->timers.earliest == RONDO_NEVER)
    clock_expire(loop);
  else
    fire_due(loop);
}

rondo_time timers_next(const timers *timers) {
  if (!list_empty(&timers->next_pass)) return 0;
  uint64_t expiry = wheel_next(&timers->wheel);
  return expiry > LAST_EXPIRY ? RONDO_NEVER : expiry * RONDO_TIMER_GRAIN;
}

void timers_settle(timers *timers, rondo_time now) {
  wheel_advance(&timers->wheel, now / RONDO_TIMER_GRAIN);
}

rondo_id rondo_set_timer(rondo_loop *loop, rondo_time delay, rondo_time period, rondo_fn fn,
                         void *context) {
  int error = fn ? loop_check(loop) : -EINVAL;
  if (error) return error;
  rondo_timer *timer = record_create(loop, RONDO_KIND_TIMER, fn, context);
  if (!timer) return -ENOMEM;
  timer->repeats = period != 0;
  rondo_time again = period ? period : delay;
  timer->delay = again < LONGEST_DELAY ? again : LONGEST_DELAY;
  timer->from = origin_here(loop, RONDO_KIND_TIMER);
  start_after(loop, timer, delay);
  return record_id(loop, timer);
}

static rondo_time node_delay(int64_t milliseconds) {
  rondo_time delay = RONDO_MILLISECOND;
  if (milliseconds > 1 && __builtin_mul_overflow(delay, milliseconds, &delay)) return RONDO_NEVER;
  return delay;
}

rondo_id rondo_set_timeout(rondo_loop *loop, int64_t milliseconds, rondo_fn fn, void *context) {
  return rondo_set_timer(loop, node_delay(milliseconds), 0, fn, context);
}

rondo_id rondo_set_interval(rondo_loop *loop, int64_t milliseconds, rondo_fn fn, void *context) {
  return rondo_set_timer(loop, node_delay(milliseconds), node_delay(milliseconds), fn, context);
}

int rondo_restart(rondo_loop *loop, rondo_id id) {
  int error = loop_check(loop);
  if (error) return error;
  rondo_timer *timer = record_find(loop, id);
  if (!timer) return -ENOENT;
  if (timer->kind != RONDO_KIND_TIMER) return -EINVAL;
  origin_replace(loop, &timer->from, RONDO_KIND_TIMER);
  start_after(loop, timer, timer->delay);
  return 0;
}

int rondo_set_ref(rondo_loop *loop, rondo_id id, bool referenced) {
  int error = loop_check(loop);
  if (error) return error;
  rondo_timer *record = record_find(loop, id);
  if (!record) return -ENOENT;
  if (record->kind == RONDO_KIND_EXIT) return -EINVAL;
  set_referenced(loop, record, referenced);
  return 0;
}

size_t rondo_timer_size(void) { return sizeof(rondo_timer); }

void rondo_timer_init(rondo_timer *timer, rondo_fn fn, void *context) {
  *timer = (rondo_timer){.fn = fn, .context = context, .referenced = true};
  list_init(&timer->entry.link);
}

/* One that is closing has no function. */
static int timer_check(rondo_loop *loop, const rondo_timer *timer) {
  if (!timer) return -EINVAL;
  return timer->fn ? loop_check(loop) : -EBADF;
}

int rondo_timer_start(rondo_loop *loop, rondo_timer *timer, rondo_time deadline) {
  int error = timer_check(loop, timer);
  if (error) return error;
  origin_replace(loop, &timer->from, RONDO_KIND_TIMER);
  start(loop, timer, deadline);
  return 0;
}

int rondo_timer_stop(rondo_loop *loop, rondo_timer *timer) {
  int error = timer_check(loop, timer);
  if (error || !timer->active) return error;
  origin_cancel(loop, timer->from);
  stop(loop, timer);
  return 0;
}

int rondo_timer_set_ref(rondo_loop *loop, rondo_timer *timer, bool referenced) {
  int error = timer_check(loop, timer);
  if (!error) set_referenced(loop, timer, referenced);
  return error;
}

bool rondo_timer_active(const rondo_timer *timer) { return timer && timer->active; }

static void finish_close(rondo_loop *loop, task *closing) {
  rondo_timer *timer = CONTAINER_OF(closing, rondo_timer, closing);
  DISPATCH(loop, RONDO_KIND_CLOSE, timer->from, timer->closed, timer->context);
}

int rondo_timer_close(rondo_loop *loop, rondo_timer *timer, rondo_fn closed) {
  int error = closed ? timer_check(loop, timer) : -EINVAL;
  if (error) return error;
  stop(loop, timer);
  timer->fn = NULL;
  timer->closed = closed;
  origin_replace(loop, &timer->from, RONDO_KIND_CLOSE);
  task_init(&timer->closing, finish_close);
  task_defer_to_close(loop, &timer->closing);
  return 0;
}
