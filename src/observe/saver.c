/* All saving is done by one thread, so that a slow or full disk holds up no loop, and a signal's
 * handler needs neither stack nor memory. Any thread or handler asks by setting a bit in `wanted`
 * and posting `asked`, and may then poll until the bit has passed through `saving`.
 *
 * Only the saver's thread uses `stall_file` and `has_failed`. The rest is atomic, or fixed before
 * that thread starts. The atomics have one total order: a bit enters `saving` before it leaves
 * `wanted`, and a waiter reads them the other way round, so it cannot miss the bit. */
#include "observe/saver.h"

#include <errno.h>
#include <poll.h>
#include <rondo/private/guards.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/signal_handler.h"
#include "observe/fatal_signal.h"
#include "observe/flight_file.h"
#include "observe/json.h"
#include "observe/notice.h"
#include "observe/quiet_thread.h"
#include "os/monotonic.h"

#define LONGEST_WAIT (5 * RONDO_SECOND)

/* After a stall the next waits this many times the CPU time that it took to save. */
enum { REST_FACTOR = 30, REST_STEP_MS = 10 };

enum { STALL = 1 << 0, SIGNAL = 1 << 1, CRASH = 1 << 2, HURRY = 1 << 3 };

static char directory[PATH_MAX];
static int asking_signal;
static _Atomic pid_t owner; /* the process that has the thread */
static sem_t asked;
static atomic_uint wanted, saving;
static _Atomic rondo_time wanted_stall;
static atomic_bool holds_process;

static struct {
  rondo_time since;
  char path[PATH_MAX];
} stall_file;
static bool has_failed;

static void ask(unsigned bits) {
  if (owner != getpid()) return;
  wanted |= bits;
  sem_post(&asked);
}

static void tell(const flight_occasion *occasion, const char *path, int error) {
  notice notice;
  if (!notice_begin(&notice, "recorder", NULL)) return;
  if (notice.is_json) {
    json_put_text(notice.text, "reason", occasion->reason);
    json_put_text(notice.text, error ? "error" : "file", error ? strerror(-error) : path);
  } else if (error) {
    fprintf(notice.text, " cannot save a recording in %s: %s\n", directory, strerror(-error));
  } else {
    fprintf(notice.text, " saved its last seconds, on %s, as %s\n", occasion->words, path);
  }
  notice_send(&notice, STDERR_FILENO);
}

/* A disk that stays full is told of once. */
static void save(flight_occasion occasion, char path[PATH_MAX]) {
  date_text date = date_now();
  occasion.date = date.text;
  bool is_new = !*path;
  int error = flight_file_save(directory, &occasion, path);
  if (error ? !has_failed : is_new) tell(&occasion, path, error);
  if (error && is_new) *path = '\0';
  has_failed = error != 0;
}

static void save_crash(void) {
  char path[PATH_MAX] = "";
  fatal_words words = fatal_signal_in_words();
  save((flight_occasion){.reason = "crash",
                         .words = words.cause ? words.cause : "an uncaught error",
                         .fatal_signal = words.signal},
       path);
}

static void save_on_signal(void) {
  char path[PATH_MAX] = "";
  save((flight_occasion){.reason = "signal", .words = "a signal"}, path);
}

static rondo_time cpu_time(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (rondo_time)time.tv_sec * RONDO_SECOND + (rondo_time)time.tv_nsec;
}

/* Gives the time before which no other is saved. */
static rondo_time save_stall(void) {
  rondo_time since = wanted_stall, before = cpu_time();
  if (since != stall_file.since) *stall_file.path = '\0';
  stall_file.since = since;
  save((flight_occasion){.reason = "stall", .words = "a stall"}, stall_file.path);
  return monotonic_now() + REST_FACTOR * (cpu_time() - before);
}

static void *run_thread(void *unused) {
  pthread_setname_np(pthread_self(), "rondo-recorder");
  for (rondo_time rest_end = 0;;) {
    /* A semaphore's timeout goes by the date, which may jump. */
    if (wanted == STALL && monotonic_now() < rest_end)
      poll(NULL, 0, REST_STEP_MS);
    else if (!wanted)
      sem_wait(&asked);
    unsigned taken = wanted;
    if (!(taken & HURRY) && monotonic_now() < rest_end) taken &= ~STALL;
    saving = taken;
    wanted &= ~taken;
    if (taken & CRASH) save_crash();
    if (taken & SIGNAL) save_on_signal();
    if (taken & STALL) rest_end = save_stall();
    saving = 0;
  }
  return unused;
}

/* Safe in a signal's handler. */
void saver_finish(void) {
  if (owner != getpid() || !(wanted || saving)) return;
  ask(HURRY);
  for (rondo_time end = monotonic_now() + LONGEST_WAIT;
       (wanted || saving) && monotonic_now() < end;)
    poll(NULL, 0, 1);
}

/* A second signal, as abort raises if the first does not end the process, waits for the first's. */
static void on_fatal_signal(void) {
  static atomic_bool has_asked;
  holds_process = true;
  if (!atomic_exchange(&has_asked, true)) ask(CRASH);
  saver_finish();
}

__attribute__((destructor)) static void at_exit(void) {
  holds_process = owner && (wanted || saving);
  saver_finish();
}

static void on_caught_signal(int signal) {
  if (signal == asking_signal) ask(SIGNAL);
}

int saver_start(const char *where, int signal) {
  static signal_tap tap = {.caught = on_caught_signal};
  static atomic_bool has_started;
  if (atomic_exchange(&has_started, true)) return 0;
  if (snprintf(directory, sizeof directory, "%s", where) >= PATH_MAX) return -ENAMETOOLONG;
  asking_signal = signal;
  sem_init(&asked, 0, 0);
  pthread_t thread;
  int error = -quiet_thread_start(&thread, run_thread, NULL);
  if (error) return error;
  pthread_detach(thread);
  owner = getpid();
  fatal_signals_catch(on_fatal_signal);
  signal_tap_add(&tap);
  return signal ? signal_claim(signal, false) : 0;
}

void saver_ask_for_stall(rondo_time since) {
  wanted_stall = since;
  ask(STALL);
}

void rondo_recorder_crash(void) { ask(CRASH); }

bool saver_holds_process(void) { return holds_process; }
