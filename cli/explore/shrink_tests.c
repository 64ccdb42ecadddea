/* It goes in rounds. Each test's shrinker asks for one schedule, one run has the decisions of them
 * all, and each shrinker gets its test's verdict. That works because a decision's key is of one
 * test's scope. A shrinker cannot wait for the others, so in each round it starts anew, and is
 * given the answers that it has had until it asks something new. */
#include "shrink_tests.h"

#include <errno.h>
#include <rondo/private/tools.h>
#include <stddef.h>
#include <stdlib.h>

#include "../tests/records.h"
#include "../trace/growth.h"
#include "verdicts.h"

enum { MAX_TRIALS = 32, MAX_HUNG_TRIALS = 8, SCOPE_TEXT = 12 };

/* Where a failure's cause is likeliest to lie. */
enum { RANK_BODY_WAITS, RANK_BODY, RANK_HOOKS, RANK_OUTER_HOOKS, RANK_SAME_FILE, RANK_ANY };

typedef struct shrinker {
  goal *goal;
  json_t *ranks; /* by scope */
  bool answers[MAX_TRIALS];
  unsigned answered, asked;
  bool is_done, is_in_round;
  rondo_schedule question;
} shrinker;

/* A test that needs an earlier one fails alone too, but seldom at the same assertion. */
bool goal_is_met(const goal *goal, const trial *run) {
  const json_t *verdict = json_object_get(run->verdicts, goal->test->id);
  if (goal->is_pass) return verdict && !verdict_is_failure(verdict);
  return verdict_is_failure(verdict) &&
         field_is(verdict, "place", text_field(goal->test->verdict, "place"));
}

static unsigned rank_of_record(const test *test, const json_t *record) {
  if (!field_is(record, "file", text_field(test->verdict, "file"))) return RANK_ANY;
  char *id = record_id(record);
  unsigned rank = id_contains(id, test->id) ? RANK_OUTER_HOOKS : RANK_SAME_FILE;
  if (id_contains(test->id, id)) rank = field_is(record, "event", "body") ? RANK_BODY : RANK_HOOKS;
  free(id);
  return rank;
}

static const char *scope_text(char text[SCOPE_TEXT], uint32_t scope) {
  snprintf(text, SCOPE_TEXT, "%x", scope);
  return text;
}

static json_t *rank_scopes(const goal *goal) {
  json_t *ranks = json_object(), *record = NULL;
  char text[SCOPE_TEXT];
  size_t i = 0;
  json_array_foreach(goal->from->records, i, record) {
    uint32_t scope = (uint32_t)number_field(record, "scope");
    if (scope)
      json_object_set_new(ranks, scope_text(text, scope),
                          json_integer(rank_of_record(goal->test, record)));
  }
  return ranks;
}

static unsigned rank_of_choice(void *context, const rondo_choice *choice) {
  const shrinker *self = context;
  char text[SCOPE_TEXT];
  uint32_t scope = rondo_world_scope_of(self->goal->from->world, choice);
  const json_t *known = json_object_get(self->ranks, scope_text(text, scope));
  unsigned rank = known ? (unsigned)json_integer_value(known) : RANK_ANY;
  bool waits = rondo_choice_kind_of(choice)->form == RONDO_FORM_WAIT;
  return rank == RANK_BODY && waits ? RANK_BODY_WAITS : rank;
}

/* With a length, a schedule is followed as a replay's is: it waits longer for a server's answer on
 * a busy machine, and gives jobs the times that they had. */
static void copy_as_replay(rondo_schedule *to, const rondo_schedule *from) {
  *to = *from;
  to->length = 1;
}

static int ask(void *context, const rondo_schedule *schedule) {
  shrinker *self = context;
  unsigned number = self->asked++;
  if (number < self->answered) return self->answers[number];
  if (number == self->answered) copy_as_replay(&self->question, schedule);
  return -EAGAIN;
}

/* Leaves it with a question, or done. */
static void resume(shrinker *self, extent extent) {
  static rondo_schedule shrunk;
  goal *goal = self->goal;
  self->asked = 0;
  int error =
      rondo_shrink_ranked(&shrunk, goal->from->world, RANK_OUTER_HOOKS + 1 + extent, rank_of_choice,
                          goal->from->hung ? MAX_HUNG_TRIALS : MAX_TRIALS, ask, self);
  self->is_done = self->asked == self->answered;
  if (!self->is_done || error) return;
  goal->shrunk = grown(NULL, &(size_t){0}, 1, sizeof shrunk);
  copy_as_replay(goal->shrunk, &shrunk);
}

/* They must agree in all but their decisions. */
static bool merge(rondo_schedule *into, const rondo_schedule *more) {
  if (memcmp(into, more, offsetof(rondo_schedule, decision_count)) != 0 ||
      into->decision_count + more->decision_count > RONDO_MAX_DECISIONS)
    return false;
  for (uint32_t i = 0; i < more->decision_count; i++)
    rondo_schedule_decide(into, more->decisions[i].key, more->decisions[i].value);
  return true;
}

/* The first that is not done, and those that can share a run with it. Gives their number. */
static size_t plan_round(shrinker *all, size_t count, extent extent, rondo_schedule *schedule,
                         json_t *ids) {
  size_t joined = 0;
  for (shrinker *each = all; each < all + count; each++) {
    each->is_in_round = !each->is_done && (!joined || merge(schedule, &each->question));
    if (!each->is_in_round) continue;
    if (!joined++) *schedule = each->question;
    const char *id = extent_id(extent, each->goal->test);
    if (id) json_array_append_new(ids, json_string(id));
  }
  return joined;
}

/* A test may not have had its turn, as when the runner bails at another's failure. It asks again.
 */
static void answer(shrinker *all, size_t count, extent extent, const trial *run) {
  bool has_any = false;
  for (shrinker *each = all; each < all + count; each++)
    has_any |= each->is_in_round && json_object_get(run->verdicts, each->goal->test->id);
  for (shrinker *each = all; each < all + count; each++) {
    if (!each->is_in_round || (has_any && !json_object_get(run->verdicts, each->goal->test->id)))
      continue;
    each->answers[each->answered++] = goal_is_met(each->goal, run);
    resume(each, extent);
  }
}

int shrink_tests(exploration *self, goal *goals, size_t count, extent extent) {
  static rondo_schedule schedule;
  shrinker *all = grown(NULL, &(size_t){0}, count, sizeof *all);
  for (size_t i = 0; i < count; i++) {
    all[i].goal = &goals[i];
    all[i].ranks = rank_scopes(&goals[i]);
    resume(&all[i], extent);
  }
  int status = 0;
  json_t *ids = json_array();
  while (!status && !trials_interrupted() && plan_round(all, count, extent, &schedule, ids)) {
    trial run = {0};
    status = exploration_rerun(self, &run, ids, &schedule, 0);
    if (run.done) answer(all, count, extent, &run);
    trial_free(&run);
    json_array_clear(ids);
  }
  json_decref(ids);
  for (size_t i = 0; i < count; i++) json_decref(all[i].ranks);
  free(all);
  return status;
}
