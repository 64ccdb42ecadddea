/* The watchdog reports a callback that runs for too long, while it still runs.
 *
 * The loop's thread stores the time at which each callback begins in `activity`, without a lock.
 * The watchdog's thread sleeps until that callback would be half way to the threshold. If it is
 * still running then, the thread samples it, and reports it at the threshold. The loop's thread
 * reports the end of the stall. While the loop waits for I/O the watchdog's thread is parked, and
 * the next callback wakes it.
 *
 * Only the loop's thread writes `activity`, `forks`, `started` and `enclosing`. Both threads use
 * the atomics `parked` and `sampling`. `lock` protects the rest. */
#include "observe/watchdog.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/options.h"
#include "loop/loop.h"
#include "observe/engine.h"
#include "observe/stall.h"
#include "observe/symbol.h"
#include "os/monotonic.h"
#include "os/thread.h"

#define DEFAULT_THRESHOLD (100 * RONDO_MILLISECOND)
#define LONGEST_THRESHOLD (RONDO_NEVER / 64)
#define ANSWER_TIME (25 * RONDO_MILLISECOND)
#define SAMPLE_GAP (RONDO_MILLISECOND / 2)
/* A sleep that ends this much too late means that the whole process was stopped. */
#define SUSPENSION (500 * RONDO_MILLISECOND)

/* Before a report come samples at a half and at three quarters of its time, which see a chain of
 * slow links, and then a burst, which goes on until it has met the program's own code. */
enum { EARLY_SAMPLES = 2, BURST = 3, LONGEST_BURST = 40, REPORT_FACTOR = 4 };

#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

/* What the loop's thread is doing. Only that thread writes it. */
typedef struct activity {
  _Atomic rondo_time since; /* when the callback began, which also names it; 0 between them */
  _Atomic rondo_phase phase;
  _Atomic rondo_kind kind;
  _Atomic callback_code code;
  atomic_uint ticks, microtasks;
} activity;

typedef struct stall_state {
  rondo_time since; /* as in the activity */
  rondo_time start; /* later than that, if the process was stopped */
  rondo_time due;   /* the duration at which the next report comes */
  unsigned early_samples;
  unsigned ticks, microtasks; /* at the last sample */
  rondo_stall_cause reported_cause;
  bool reported, stack_is_missing;
  stall_profile profile;
} stall_state;

typedef struct watchdog {
  observer observer;
  activity activity;
  atomic_bool parked;   /* the thread must be woken, or started, for the next callback */
  atomic_bool sampling; /* the thread must be told when this callback ends */
  unsigned forks;       /* fork_count in the process that has the thread */
  bool started, enclosing;

  pthread_mutex_t lock; /* for all that follows */
  pthread_cond_t changed;
  pthread_t thread;
  bool stopping;
  rondo_watchdog_options options;
  rondo_engine engine; /* zeroed if there is none */
  rondo_time resumed;  /* when the process was last found to have been stopped */
  stall_state stall;
  stall_profile enclosed; /* see watchdog_enclose */
} watchdog;

static void report(watchdog *dog, bool ended) {
  stall_state *it = &dog->stall;
  assert(it->since && it->start >= it->since);
  bool has_engine = dog->engine.sample != NULL;
  const stall_profile *place = *it->profile.stack ? &it->profile : &dog->enclosed;
  symbol code = {0};
  if (!has_engine) symbol_find(&code, (const void *)GET(dog->activity.code));
  if (!ended || !it->reported) it->reported_cause = profile_cause(&it->profile);
  rondo_stall stall = {.size = sizeof stall,
                       .duration = monotonic_now() - it->start,
                       .ended = ended,
                       .cause = it->reported_cause,
                       .phase = GET(dog->activity.phase),
                       .kind = GET(dog->activity.kind),
                       .callback = has_engine ? place->callback : code.text,
                       .stack = place->stack};
  if (dog->options.report)
    dog->options.report(dog->options.context, &stall);
  else
    stall_warn(&stall, &(stall_warning){dog->engine.name, has_engine, it->reported});
  it->reported = true;
  it->stack_is_missing = has_engine && !*stall.stack;
  /* The report that follows needs to know of a chain too. */
  if (!it->stack_is_missing) profile_reset(&it->profile);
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
  rondo_sample sample = {.callback = "C"};
  if (ticks != it->ticks) sample.progress = RONDO_STALL_TICKS;
  if (microtasks != it->microtasks) sample.progress = RONDO_STALL_PROMISES;
  it->ticks = ticks;
  it->microtasks = microtasks;
  profile_add(&it->profile, &sample);
}

static void ask_for_sample(watchdog *dog) {
  if (dog->engine.sample)
    dog->engine.sample(dog->engine.context, false);
  else
    sample_queues(dog);
}

/* False if the engine does not answer. */
static bool take_sample(watchdog *dog) {
  const stall_profile *profile = &dog->stall.profile;
  unsigned before = profile->samples;
  /* An engine that was moving a moment ago is more likely waiting for a CPU than in native code. */
  bool moved = profile->progress[RONDO_STALL_TICKS] || profile->progress[RONDO_STALL_PROMISES] ||
               profile->progress[RONDO_STALL_BATCH];
  rondo_time deadline = monotonic_now() + (moved ? 4 : 1) * ANSWER_TIME;
  ask_for_sample(dog);
  while (profile->samples == before && stall_goes_on(dog) && monotonic_now() < deadline)
    sleep_until(dog, deadline);
  return profile->samples != before;
}

static void sample_and_report(watchdog *dog) {
  stall_state *it = &dog->stall;
  for (int taken = 0; taken < LONGEST_BURST && stall_goes_on(dog);) {
    if (!take_sample(dog)) {
      /* An early sample would blame code that has since returned. */
      if (!taken) *it->profile.callback = *it->profile.stack = '\0';
      break;
    }
    if (++taken >= BURST && *it->profile.callback) break;
    sleep_until(dog, monotonic_now() + SAMPLE_GAP);
  }
  if (!stall_goes_on(dog)) return;
  report(dog, false);
  it->early_samples = 0;
  do it->due *= REPORT_FACTOR;
  while (it->start + it->due < monotonic_now());
}

static void watch(watchdog *dog, rondo_time since) {
  stall_state *it = &dog->stall;
  if (it->since != since)
    *it = (stall_state){.since = since, .start = since, .due = dog->options.threshold};
  if (!it->reported && it->start < dog->resumed) it->start = dog->resumed;
  assert(it->early_samples <= EARLY_SAMPLES && it->due);
  rondo_time next = it->start + it->due - it->due / 4 * (EARLY_SAMPLES - it->early_samples);
  if (monotonic_now() < next) {
    sleep_until(dog, next);
    if (monotonic_now() > next + SUSPENSION) dog->resumed = monotonic_now();
    return;
  }
  dog->sampling = true;
  if (it->early_samples == EARLY_SAMPLES) {
    sample_and_report(dog);
  } else {
    it->early_samples++;
    ask_for_sample(dog);
  }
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
  dog->stall.since = 0;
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
  if (!dog->started) {
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    dog->started = thread_start(&dog->thread, run_thread, dog) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  }
  dog->parked = !dog->started;
  wake_and_unlock(dog);
}

static void finish_stall(watchdog *dog, rondo_time since) {
  lock(dog);
  stall_state *it = &dog->stall;
  if (it->since == since && monotonic_now() - it->start >= dog->options.threshold)
    report(dog, true);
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

void watchdog_follow_engine(rondo_loop *loop) {
  watchdog *dog = watchdog_of(loop);
  if (!dog) return;
  const rondo_engine *engine = engine_of(loop);
  end_activity(dog);
  lock(dog);
  dog->engine = engine ? *engine : (rondo_engine){0};
  pthread_mutex_unlock(&dog->lock);
  if (engine) begin_activity(dog, RONDO_PHASE_NONE, &(callback_frame){0});
}

int rondo_watchdog_sample(rondo_loop *loop, const rondo_sample *given) {
  rondo_sample sample;
  int error = loop && given ? options_read(&sample, sizeof sample, given) : -EINVAL;
  if (error) return error;
  watchdog *dog = watchdog_of(loop);
  if (!dog) return -ENOENT;
  lock(dog);
  if (dog->enclosing) {
    profile_add(&dog->enclosed, &sample);
  } else if (stall_goes_on(dog)) {
    profile_add(&dog->stall.profile, &sample);
    if (dog->stall.stack_is_missing && sample.stack && *sample.stack) report(dog, false);
  }
  wake_and_unlock(dog);
  return 0;
}

static void forget_enclosed(watchdog *dog) {
  lock(dog);
  profile_reset(&dog->enclosed);
  pthread_mutex_unlock(&dog->lock);
}

static void on_inner_destroy(observer *self, rondo_loop *inner) {
  (void)inner;
  watchdog *dog = engine_loop_here() ? watchdog_of(engine_loop_here()) : NULL;
  if (dog) forget_enclosed(dog);
  free(self);
}

void watchdog_enclose(rondo_loop *outer, rondo_loop *inner) {
  static const observer_ops inner_ops = {.destroy = on_inner_destroy};
  watchdog *dog = watchdog_of(outer);
  observer *of_inner = dog && dog->engine.sample ? malloc(sizeof *of_inner) : NULL;
  if (!of_inner) return;
  observer_add(inner, of_inner, &inner_ops);
  forget_enclosed(dog);
  dog->enclosing = true;
  dog->engine.sample(dog->engine.context, true);
  dog->enclosing = false;
}
