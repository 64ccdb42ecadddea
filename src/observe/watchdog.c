/* The watchdog reports a callback that runs for too long, while it still runs.
 *
 * The loop's thread stores the time at which each callback begins in `activity`, without a lock.
 * The watchdog's thread sleeps until that callback would be a tenth of the way to the threshold. If
 * it is still running then, the thread samples it at intervals, and reports it at the threshold.
 * The loop's thread reports the end of the stall. While the loop waits for I/O the watchdog's
 * thread is parked, and the next callback wakes it.
 *
 * Only the loop's thread writes `activity`, `forks`, `started` and `stands`. Both threads use the
 * atomics `parked` and `sampling`. `lock` protects the rest.
 *
 * The loop stores `since` and then loads `parked`, and the watchdog does the reverse, in one total
 * order, so no wake-up is lost. That store also publishes the rest of `activity`. GET and SET are
 * for values that may be a moment old. */
#include "observe/watchdog.h"

#include <assert.h>
#include <pthread.h>
#include <rondo/private/guards.h>
#include <stdlib.h>

#include "base/options.h"
#include "loop/loop.h"
#include "observe/engine.h"
#include "observe/findings.h"
#include "observe/quiet_thread.h"
#include "observe/saver.h"
#include "observe/stall.h"
#include "observe/symbol.h"
#include "os/monotonic.h"
#include "os/thread.h"

#define DEFAULT_THRESHOLD (100 * RONDO_MILLISECOND)
#define LONGEST_THRESHOLD (RONDO_NEVER / 64)
#define ANSWER_TIME (25 * RONDO_MILLISECOND)
#define SHORTEST_GAP (RONDO_MILLISECOND / 2)
/* A sleep that ends this much too late means that the whole process was stopped. */
#define SUSPENSION (500 * RONDO_MILLISECOND)
/* Start-up ends with the first client, or after this long. */
#define LONGEST_START_UP (60 * RONDO_SECOND)
/* Until then, native code that has run for less than this may well be the compiler. */
#define LONGEST_COMPILATION RONDO_SECOND

/* Before a report comes a burst of samples, which goes on until it has met the program's code. */
enum { BURST = 3, LONGEST_BURST = 40, REPORT_FACTOR = 4 };

#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

/* What the loop's thread is doing. Only that thread writes it. */
typedef struct activity {
  _Atomic rondo_time since; /* when the callback began, which also names it; 0 between them */
  _Atomic rondo_phase phase;
  _Atomic rondo_kind kind;
  _Atomic callback_code code;
  atomic_uint ticks, microtasks;
  _Atomic rondo_time collecting_since; /* or 0 */
  _Atomic rondo_time collected;        /* the time of the callback's finished collections */
  _Atomic rondo_time start_up_end;
  atomic_bool has_run_dry;
} activity;

typedef struct stall_state {
  rondo_time since;   /* as in the activity */
  rondo_time start;   /* later than that, if the process was stopped */
  rondo_time due;     /* the duration at which the next report comes */
  rondo_time sampled; /* when the last sample came, or `start` */
  rondo_time next_sample;
  unsigned ticks, microtasks; /* at the last sample */
  rondo_stall_cause reported_cause;
  uint64_t reported_culprits;
  bool reported, line_is_owed;
  findings findings;
} stall_state;

typedef struct watchdog {
  observer observer;
  activity activity;
  atomic_bool parked;   /* the thread must be woken, or started, for the next callback */
  atomic_bool sampling; /* the thread must be told when this callback ends */
  unsigned forks;       /* fork_count in the process that has the thread */
  bool started;
  bool stands; /* the sample that the engine is giving is to become `standing` */
  rondo_collection collection;

  pthread_mutex_t lock; /* for all that follows */
  pthread_cond_t changed;
  pthread_t thread;
  bool stopping;
  rondo_watchdog_options options;
  bool warns_of_loading;
  recorder *recorder;
  rondo_engine engine; /* zeroed if there is none */
  rondo_time resumed;  /* when the process was last found to have been stopped */
  stall_state stall;
  culprit standing; /* where the engine is, while it is known that it cannot answer; or zeroed */
  uint64_t standing_flags;
  callback_code named_code; /* without an engine: the last that was sampled, and its name */
  symbol code_name;
} watchdog;

/* What a program does before it serves. A timer is taken for its own work. */
static bool may_be_loading(const watchdog *dog) {
  return dog->engine.sample && !dog->warns_of_loading &&
         dog->stall.since < GET(dog->activity.start_up_end) &&
         GET(dog->activity.phase) != RONDO_PHASE_TIMERS;
}

/* A loader runs in the main code, and when a file or a thread has answered it. Nothing on the stack
 * need show that. And once its loop has run dry, Node waits for what V8 is still compiling. */
static bool is_presumed_loading(const watchdog *dog) {
  rondo_phase phase = GET(dog->activity.phase);
  if (GET(dog->activity.has_run_dry) && dog->engine.sample) return true;
  return may_be_loading(dog) && (phase == RONDO_PHASE_NONE || phase == RONDO_PHASE_POLL);
}

/* How long the stall has lasted, without what start-up excuses. */
static rondo_time time_blocked(const watchdog *dog) {
  const stall_state *it = &dog->stall;
  rondo_time now = monotonic_now();
  bool may_compile = is_presumed_loading(dog) && now - it->sampled < LONGEST_COMPILATION;
  rondo_time end = it->findings.was_loading || may_compile ? it->sampled : now;
  return end - it->start > it->findings.loading ? end - it->start - it->findings.loading : 0;
}

static rondo_time time_collecting(const watchdog *dog) {
  rondo_time collected = GET(dog->activity.collected), since = GET(dog->activity.collecting_since);
  return collected + (since ? monotonic_now() - since : 0);
}

static void tell(watchdog *dog, const rondo_stall *stall, const culprits *found) {
  const stall_state *it = &dog->stall;
  if (dog->options.report)
    dog->options.report(dog->options.context, stall);
  else
    stall_warn(stall, &(stall_warning){dog->engine.name, found, it->reported,
                                       found->identity != it->reported_culprits});
  if (dog->recorder) saver_ask_for_stall(it->since);
}

static void report(watchdog *dog, bool ended, bool answers) {
  stall_state *it = &dog->stall;
  assert(it->since && it->start >= it->since);
  if (saver_holds_process()) return;
  rondo_time now = monotonic_now(), unanswered = answers ? 0 : now - it->sampled;
  rondo_stall stall = {.size = sizeof stall,
                       .duration = now - it->start,
                       .ended = ended,
                       .phase = GET(dog->activity.phase),
                       .kind = GET(dog->activity.kind),
                       .callback = "",
                       .stack = "",
                       .request = "",
                       .collecting = time_collecting(dog)};
  stall.cause = findings_cause(&it->findings, &stall, unanswered);
  if (ended && it->reported && stall.cause == RONDO_STALL_CALLBACK)
    stall.cause = it->reported_cause;
  culprits found =
      culprits_find(&it->findings.profile, dog->engine.locate, dog->options.threshold / 2);
  /* An early sample would blame code that has since returned. */
  if (found.count && found.all[0].time < unanswered) culprits_free(&found);
  if (found.count) {
    stall.callback = found.all[0].callback;
    stall.stack = found.all[0].stack;
    stall.request = found.all[0].request;
  }
  tell(dog, &stall, &found);
  it->reported = true;
  it->reported_cause = stall.cause;
  it->reported_culprits = found.identity;
  it->line_is_owed = !found.count;
  /* The report that follows needs to know of a chain too. */
  if (found.count) memset(it->findings.progress, 0, sizeof it->findings.progress);
  culprits_free(&found);
}

/* It stands for the time since the last. */
static void add_sample(watchdog *dog, const rondo_sample *sample) {
  stall_state *it = &dog->stall;
  rondo_time now = monotonic_now();
  bool is_loading = sample->flags & RONDO_SAMPLE_LOADING
                        ? may_be_loading(dog)
                        : !sample->callback && is_presumed_loading(dog);
  findings_add(&it->findings, sample, now - it->sampled, is_loading);
  if (dog->recorder) recorder_add_sample(dog->recorder, sample, now - it->sampled);
  it->sampled = now;
}

/* The watchdog's thread. It holds the lock except while it sleeps. */

static bool stall_goes_on(const watchdog *dog) {
  rondo_time since = dog->stall.since;
  return since && since == GET(dog->activity.since) && !dog->stopping;
}

static void sleep_until(watchdog *dog, rondo_time time) {
  struct timespec deadline = timespec_of(time);
  pthread_cond_timedwait(&dog->changed, &dog->lock, &deadline);
}

static void sample_queues(watchdog *dog) {
  stall_state *it = &dog->stall;
  unsigned ticks = GET(dog->activity.ticks), microtasks = GET(dog->activity.microtasks);
  callback_code code = GET(dog->activity.code);
  if (code != dog->named_code) symbol_find(&dog->code_name, (const void *)code);
  dog->named_code = code;
  rondo_sample sample = {.callback = dog->code_name.text};
  if (ticks != it->ticks) sample.progress = RONDO_STALL_TICKS;
  if (microtasks != it->microtasks) sample.progress = RONDO_STALL_PROMISES;
  it->ticks = ticks;
  it->microtasks = microtasks;
  add_sample(dog, &sample);
}

static void ask_for_sample(watchdog *dog) {
  if (dog->standing.stack) {
    rondo_sample sample = sample_from(&dog->standing);
    sample.flags = dog->standing_flags;
    add_sample(dog, &sample);
  } else if (dog->engine.sample) {
    dog->engine.sample(dog->engine.context, false);
  } else {
    sample_queues(dog);
  }
}

/* False if the engine does not answer. */
static bool take_sample(watchdog *dog) {
  const findings *findings = &dog->stall.findings;
  unsigned before = findings->samples;
  /* An engine that was moving a moment ago is more likely waiting for a CPU than in native code. */
  rondo_time deadline = monotonic_now() + (findings_show_progress(findings) ? 4 : 1) * ANSWER_TIME;
  ask_for_sample(dog);
  while (findings->samples == before && stall_goes_on(dog) && monotonic_now() < deadline)
    sleep_until(dog, deadline);
  return findings->samples != before;
}

static void sample_and_report(watchdog *dog) {
  stall_state *it = &dog->stall;
  bool answers = true;
  for (int taken = 0;
       taken < LONGEST_BURST && stall_goes_on(dog) && (answers = take_sample(dog));) {
    if (++taken >= BURST && it->findings.met_program) break;
    sleep_until(dog, monotonic_now() + SHORTEST_GAP);
  }
  if (!stall_goes_on(dog) || time_blocked(dog) < it->due) return;
  report(dog, false, answers);
  do it->due *= REPORT_FACTOR;
  while (it->due < time_blocked(dog));
}

/* A callback is sampled once it has run for two of these. They grow with the stall. */
static rondo_time sample_gap(const watchdog *dog, rondo_time elapsed) {
  rondo_time gap = dog->options.threshold / 20;
  if (dog->recorder && gap > LONG_CALLBACK / 2) gap = LONG_CALLBACK / 2;
  if (gap < elapsed / 32) gap = elapsed / 32;
  return gap < SHORTEST_GAP ? SHORTEST_GAP : gap;
}

static void begin_watch(watchdog *dog, rondo_time since, rondo_time start) {
  findings_clear(&dog->stall.findings);
  dog->stall = (stall_state){.since = since,
                             .start = start,
                             .due = dog->options.threshold,
                             .sampled = start,
                             .next_sample = start + 2 * sample_gap(dog, 0),
                             .ticks = GET(dog->activity.ticks),
                             .microtasks = GET(dog->activity.microtasks)};
}

static void watch(watchdog *dog, rondo_time since) {
  stall_state *it = &dog->stall;
  if (it->since != since) begin_watch(dog, since, since);
  if (!it->reported && it->start < dog->resumed) begin_watch(dog, since, dog->resumed);
  rondo_time next = it->next_sample;
  if (monotonic_now() < next) {
    sleep_until(dog, next);
    if (monotonic_now() > next + SUSPENSION) dog->resumed = monotonic_now();
    return;
  }
  dog->sampling = true;
  (time_blocked(dog) >= it->due ? sample_and_report : ask_for_sample)(dog);
  it->next_sample = monotonic_now() + sample_gap(dog, monotonic_now() - it->start);
}

static void *run_thread(void *context) {
  watchdog *dog = context;
  pthread_setname_np(pthread_self(), "rondo-watchdog");
  pthread_mutex_lock(&dog->lock);
  while (!dog->stopping) {
    rondo_time since = dog->activity.since;
    if (since) {
      watch(dog, since);
      continue;
    }
    dog->parked = true;
    if (!dog->activity.since) pthread_cond_wait(&dog->changed, &dog->lock);
    dog->parked = false;
  }
  pthread_mutex_unlock(&dog->lock);
  return NULL;
}

/* The loop's thread. */

static void prepare(watchdog *dog) {
  condition_init(&dog->changed);
  pthread_mutex_init(&dog->lock, NULL);
  dog->forks = fork_count;
  dog->started = false;
  dog->parked = true;
  /* After a fork these may be half changed. */
  dog->stall = (stall_state){0};
  dog->standing = (culprit){0};
}

/* In the child of a fork the thread is gone, perhaps with the lock. */
static void lock(watchdog *dog) {
  if (dog->forks != fork_count) prepare(dog);
  pthread_mutex_lock(&dog->lock);
}

static void wake_and_unlock(watchdog *dog) {
  pthread_mutex_unlock(&dog->lock);
  pthread_cond_signal(&dog->changed);
}

/* If there is no thread to be had, the next callback tries again. */
static void wake_thread(watchdog *dog) {
  lock(dog);
  if (!dog->started) dog->started = quiet_thread_start(&dog->thread, run_thread, dog) == 0;
  dog->parked = !dog->started;
  wake_and_unlock(dog);
}

static void finish_stall(watchdog *dog, rondo_time since) {
  lock(dog);
  stall_state *it = &dog->stall;
  if (it->since == since && (it->reported || time_blocked(dog) >= dog->options.threshold))
    report(dog, true, it->findings.samples || !dog->engine.sample);
  it->since = 0;
  dog->sampling = false;
  wake_and_unlock(dog);
}

static void end_activity(watchdog *dog) {
  rondo_time since = GET(dog->activity.since);
  if (!since) return;
  SET(dog->activity.since, 0);
  if (GET(dog->sampling)) finish_stall(dog, since);
}

static void begin_activity(watchdog *dog, rondo_phase phase, const callback_frame *callback) {
  end_activity(dog);
  SET(dog->activity.phase, phase);
  SET(dog->activity.kind, callback->kind);
  SET(dog->activity.code, callback->code);
  SET(dog->activity.collected, 0);
  dog->activity.since = monotonic_now();
  if (dog->parked || dog->forks != fork_count) wake_thread(dog);
}

static void on_named(observer *self, rondo_loop *loop) {
  SET(((watchdog *)self)->activity.code, loop->observers.current.code);
}

static void on_begin(observer *self, rondo_loop *loop) {
  activity *activity = &((watchdog *)self)->activity;
  rondo_kind kind = loop->observers.current.kind;
  if (kind == RONDO_KIND_TICK) SET(activity->ticks, GET(activity->ticks) + 1);
  if (kind == RONDO_KIND_MICROTASK) SET(activity->microtasks, GET(activity->microtasks) + 1);
  if (kind == RONDO_KIND_ACCEPT) SET(activity->start_up_end, 0);
  bool is_queued =
      kind == RONDO_KIND_TICK || kind == RONDO_KIND_MICROTASK || kind == RONDO_KIND_REJECTION;
  if (is_queued && GET(activity->since))
    on_named(self, loop);
  else
    begin_activity((watchdog *)self, loop->phase, &loop->observers.current);
}

/* A callback that has run the loop goes on afterwards, and so does an engine's main code. */
static void on_phase(observer *self, rondo_loop *loop) {
  watchdog *dog = (watchdog *)self;
  bool is_outside = loop->phase == RONDO_PHASE_NONE && !loop->observers.depth;
  if (!is_outside && GET(dog->activity.has_run_dry)) end_activity(dog);
  SET(dog->activity.has_run_dry, is_outside && loop->metrics.turns);
  if (loop->observers.depth || (loop->phase == RONDO_PHASE_NONE && dog->engine.sample))
    begin_activity(dog, loop->phase, &loop->observers.current);
  else
    end_activity(dog);
}

static void on_wait_begin(observer *self, rondo_loop *loop, rondo_time timeout) {
  (void)loop, (void)timeout;
  end_activity((watchdog *)self);
}

static void on_destroy(observer *self, rondo_loop *loop) {
  (void)loop;
  watchdog *dog = (watchdog *)self;
  lock(dog);
  dog->stopping = true;
  wake_and_unlock(dog);
  if (dog->started) pthread_join(dog->thread, NULL);
  pthread_cond_destroy(&dog->changed);
  pthread_mutex_destroy(&dog->lock);
  findings_clear(&dog->stall.findings);
  culprit_free(&dog->standing);
  free(dog);
}

static const observer_ops watchdog_ops = {
    .begin = on_begin,
    .named = on_named,
    .phase = on_phase,
    .wait_begin = on_wait_begin,
    .destroy = on_destroy,
};

static watchdog *watchdog_of(const rondo_loop *loop) {
  return (watchdog *)observer_find(loop, &watchdog_ops);
}

int rondo_watchdog_start(rondo_loop *loop, const rondo_watchdog_options *given) {
  rondo_watchdog_options options;
  int error = loop_check(loop);
  if (!error) error = options_read(&options, sizeof options, given);
  if (error) return error;
  if (!options.threshold) options.threshold = DEFAULT_THRESHOLD;
  if (options.threshold < RONDO_MILLISECOND) return -EINVAL;
  if (options.threshold > LONGEST_THRESHOLD) options.threshold = LONGEST_THRESHOLD;
  watchdog *dog = watchdog_of(loop);
  if (!dog) {
    if (!(dog = calloc(1, sizeof *dog))) return -ENOMEM;
    prepare(dog);
    observer_add(loop, &dog->observer, &watchdog_ops);
  }
  lock(dog);
  dog->options = options;
  wake_and_unlock(dog);
  if (engine_of(loop)) watchdog_follow_engine(loop);
  return 0;
}

int watchdog_start(rondo_loop *loop, const watchdog_tasks *tasks) {
  int error =
      rondo_watchdog_start(loop, &(rondo_watchdog_options){.size = sizeof(rondo_watchdog_options),
                                                           .threshold = tasks->threshold});
  if (error) return error;
  watchdog_of(loop)->warns_of_loading = tasks->warns_of_loading;
  watchdog_of(loop)->recorder = tasks->recorder;
  return 0;
}

void watchdog_follow_engine(rondo_loop *loop) {
  watchdog *dog = watchdog_of(loop);
  if (!dog) return;
  const rondo_engine *engine = engine_of(loop);
  end_activity(dog);
  lock(dog);
  dog->engine = engine ? *engine : (rondo_engine){0};
  pthread_mutex_unlock(&dog->lock);
  SET(dog->activity.start_up_end, monotonic_now() + LONGEST_START_UP);
  if (engine) begin_activity(dog, RONDO_PHASE_NONE, &(callback_frame){0});
}

int rondo_watchdog_sample(rondo_loop *loop, const rondo_sample *given) {
  rondo_sample sample;
  int error = loop && given ? options_read(&sample, sizeof sample, given) : -EINVAL;
  if (error) return error;
  watchdog *dog = watchdog_of(loop);
  if (!dog) return -ENOENT;
  lock(dog);
  if (dog->stands) {
    culprit_free(&dog->standing);
    culprit_from(&dog->standing, &sample, 0);
    dog->standing_flags = sample.flags;
  } else if (stall_goes_on(dog)) {
    add_sample(dog, &sample);
    if (dog->stall.line_is_owed && sample.callback && !dog->stall.findings.was_loading)
      report(dog, false, true);
  }
  wake_and_unlock(dog);
  return 0;
}

static void take_standing_sample(watchdog *dog) {
  dog->stands = true;
  dog->engine.sample(dog->engine.context, true);
  dog->stands = false;
}

static void drop_standing_sample(watchdog *dog) {
  lock(dog);
  if (dog->standing.stack && GET(dog->sampling) && stall_goes_on(dog)) ask_for_sample(dog);
  culprit_free(&dog->standing);
  pthread_mutex_unlock(&dog->lock);
}

static watchdog *watchdog_here(void) {
  return engine_loop_here() ? watchdog_of(engine_loop_here()) : NULL;
}

static void on_inner_destroy(observer *self, rondo_loop *inner) {
  (void)inner;
  if (watchdog_here()) drop_standing_sample(watchdog_here());
  free(self);
}

void watchdog_enclose(rondo_loop *outer, rondo_loop *inner) {
  static const observer_ops inner_ops = {.destroy = on_inner_destroy};
  watchdog *dog = watchdog_of(outer);
  observer *of_inner = dog && dog->engine.sample ? malloc(sizeof *of_inner) : NULL;
  if (!of_inner) return;
  observer_add(inner, of_inner, &inner_ops);
  take_standing_sample(dog);
}

void rondo_blocking_call_end(rondo_time began) {
  watchdog *dog = watchdog_here();
  if (dog && GET(dog->sampling) && !GET(dog->activity.collecting_since) &&
      monotonic_now() - began >= LONG_CALLBACK)
    dog->engine.sample(dog->engine.context, true);
}

rondo_time rondo_blocking_call_begin(void) { return watchdog_here() ? monotonic_now() : 0; }

void rondo_collection_begin(rondo_loop *loop, rondo_collection kind) {
  watchdog *dog = watchdog_of(loop);
  if (!dog) return;
  if (kind == RONDO_COLLECTION_FORCED && dog->engine.sample) take_standing_sample(dog);
  dog->collection = kind;
  SET(dog->activity.collecting_since, monotonic_now());
}

void rondo_collection_end(rondo_loop *loop) {
  watchdog *dog = watchdog_of(loop);
  rondo_time since = dog ? GET(dog->activity.collecting_since) : 0, now = monotonic_now();
  if (!since) return;
  SET(dog->activity.collecting_since, 0);
  SET(dog->activity.collected, GET(dog->activity.collected) + now - since);
  if (dog->collection == RONDO_COLLECTION_FORCED) drop_standing_sample(dog);
  if (dog->recorder) recorder_add_collection(dog->recorder, dog->collection, since, now);
}
