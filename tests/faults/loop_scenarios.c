#include <errno.h>
#include <fcntl.h>
#include <rondo/private/layer.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "library_scenarios.h"

static int left;

static void count_down(void *debt) {
  pay(debt);
  if (--left == 0) reach_goal();
}

static void close_self(void *handle) { rondo_close(*(rondo_handle **)handle, NULL, NULL); }

static bool start_hooks(void) {
  static const rondo_phase phases[] = {RONDO_PHASE_IDLE, RONDO_PHASE_PREPARE, RONDO_PHASE_CHECK};
  static rondo_handle *hooks[3], *wakeup;
  for (int i = 0; i < 3; i++)
    if (!ok(rondo_hook_create(loop, &hooks[i], phases[i], close_self, &hooks[i])) ||
        !ok(rondo_hook_start(hooks[i])))
      return false;
  return ok(rondo_wakeup_create(loop, &wakeup, close_self, &wakeup)) &&
         ok(rondo_wakeup_send(wakeup));
}

/* Enough of each for the queues and the slabs to grow. */
void start_phases(void) {
  enum { ROUNDS = 70 };
  left = 4 * ROUNDS + 1;
  if (!start_hooks() || !ok(rondo_loop_block_signal(loop, SIGPROF))) return;
  for (int i = 0; i < ROUNDS; i++)
    if (!OWED(rondo_next_tick(loop, count_down, debt)) ||
        !OWED(rondo_queue_microtask(loop, count_down, debt)) ||
        !OWED(rondo_set_immediate(loop, count_down, debt)) ||
        !OWED(rondo_set_timer(loop, 10000 * (rondo_time)i, 0, count_down, debt)))
      return;
  OWED(rondo_on_exit(loop, count_down, debt));
}

static void count_timer(void *unused) {
  (void)unused;
  if (--left == 0) reach_goal();
}

/* Enough for a slab to map its memory. */
void start_many_timers(void) {
  left = 0;
  while (left < 33000 && ok(rondo_set_timer(loop, 0, 0, count_timer, NULL))) left++;
}

static void react(void *debt, void *value, rondo_promise *result) {
  (void)debt;
  ok(rondo_promise_resolve(result, value, NULL));
}

static void check_outcomes(void *debt, void *value, rondo_promise *result) {
  (void)debt, (void)result;
  const rondo_outcomes *outcomes = value;
  for (size_t i = 0; i < outcomes->count; i++) CHECK(outcomes->items[i].value == &left);
  if (ok(0) && outcomes->count == (size_t)left) reach_goal();
}

/* A context's destroy function runs exactly once, even if the call fails. */
static void *debt_for_destroy(void) {
  void *debt = debt_open();
  debt_settle_start(debt, 0);
  return debt;
}

static void combine(rondo_promise **inputs, size_t count) {
  int (*const combinators[])(rondo_loop *, rondo_promise **, rondo_promise *const *, size_t) = {
      rondo_promise_any, rondo_promise_race, rondo_promise_all_settled, rondo_promise_all};
  for (int i = 0; i < 4; i++) {
    rondo_promise *combined = NULL;
    if (!ok(combinators[i](loop, &combined, inputs, i == 2 ? 2 : count))) return;
    ok(rondo_promise_then(combined, NULL, i < 2 ? react : check_outcomes, NULL, debt_for_destroy(),
                          pay));
    rondo_promise_release(combined);
  }
}

void start_promises(void) {
  enum { INPUTS = 20 };
  rondo_promise *first, *inputs[INPUTS];
  if (!ok(rondo_promise_create(loop, &first))) return;
  for (left = 0; left < INPUTS; left++) {
    void *debt = debt_for_destroy();
    if (!ok(left % 4 ? rondo_promise_finally(first, &inputs[left], react, debt, pay)
                     : rondo_promise_then(first, &inputs[left], react, NULL, debt, pay)))
      break;
  }
  if (ok(0)) combine(inputs, INPUTS);
  CHECK(rondo_promise_resolve(first, &left, NULL) == 0);
  rondo_promise_release(first);
  for (int i = 0; i < left; i++) rondo_promise_release(inputs[i]);
}

static void work(void *debt) { (void)debt; }

static void on_job(void *debt, int status) {
  ok(status == -ECANCELED ? 0 : status);
  count_down(debt);
}

static char noise[256];

static void on_random(void *debt, int status) {
  static const char zeros[16];
  CHECK(status || memcmp(noise + sizeof noise - sizeof zeros, zeros, sizeof zeros) != 0);
  on_job(debt, status);
}

static void on_addresses(void *debt, int count, const rondo_address *addresses) {
  CHECK(count < 0 || rondo_address_port(addresses) == 80);
  on_job(debt, count);
}

static void on_host(void *debt, int status, const char *host) {
  CHECK(!status == (host != NULL));
  on_job(debt, status);
}

void start_jobs(void) {
  enum { WORKS = 20 };
  left = WORKS + 3;
  rondo_id last = 0;
  for (int i = 0; i < WORKS; i++)
    if (!OWED(last = rondo_queue_work(loop, work, on_job, debt))) return;
  rondo_cancel(loop, last);
  rondo_address address;
  CHECK(rondo_address_parse(&address, "127.0.0.1", 0) == 0);
  memset(noise, 0, sizeof noise);
  if (OWED(rondo_random(loop, noise, sizeof noise, on_random, debt)) &&
      OWED(rondo_lookup(loop, "127.0.0.1", 80, AF_INET, on_addresses, debt)))
    OWED(rondo_lookup_host(loop, &address, on_host, debt));
}

/* Enough records for the file to grow. A recording that fails must not disturb the program. */
void start_tracing(void) {
  int status = rondo_trace_start(loop, ".", 0);
  if (!ok(status == -EALREADY ? 0 : status)) return;
  left = 40;
  for (int i = 0; i < 40; i++)
    if (!OWED(rondo_set_immediate(loop, count_down, debt))) return;
}

static void on_stall(void *unused, const rondo_stall *stall) {
  (void)unused;
  CHECK(stall->callback && stall->stack);
}

static void count_reason(void *count, const rondo_reason *reason) {
  CHECK(reason->what && reason->where);
  ++*(int *)count;
}

static void stall_and_report(void *debt) {
  pay(debt);
  usleep(2500);
  int count = 0, fd = own_fd(open("report", O_WRONLY | O_CREAT, 0600));
  if (!ok(0) || !ok(rondo_why_alive(loop, count_reason, &count))) return;
  CHECK(count >= 1);
  if (ok(rondo_print_why_alive(loop, fd)) && ok(rondo_print_stats(loop, fd))) reach_goal();
  rondo_stop(loop);
}

void start_guards(void) {
  rondo_watchdog_options options = {sizeof options, RONDO_MILLISECOND, on_stall, NULL};
  rondo_handle *wakeup;
  int status = rondo_remember_places(loop);
  if (ok(status == -EALREADY ? 0 : status) && ok(rondo_watchdog_start(loop, &options)) &&
      ok(rondo_wakeup_create(loop, &wakeup, work, NULL)))
    OWED(rondo_set_immediate(loop, stall_and_report, debt));
}

static void note_first(void *mark) {
  if (!left) left = *(const unsigned char *)mark;
}

/* Fails if its timer comes before its immediate, as it does in some order. */
static int race(void *unused) {
  (void)unused;
  rondo_loop *own = NULL;
  if (!ok(0) || !ok(rondo_loop_create(&own, NULL))) return 0;
  left = 0;
  if (ok(rondo_set_timeout(own, 1, note_first, "t"))) ok(rondo_set_immediate(own, note_first, "i"));
  ok(rondo_run(own));
  CHECK(rondo_loop_destroy(own) == 0);
  return ok(0) && left == 't';
}

void start_exploring(void) {
  static rondo_schedule failing;
  int found = rondo_explore(NULL, race, NULL, &failing);
  if (!ok(found)) return;
  CHECK(found == 1);
  int again = rondo_replay(&failing, race, NULL);
  if (!ok(again)) return;
  CHECK(again == 1);
  reach_goal();
}
