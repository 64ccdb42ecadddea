/* What rondo explore was asked, and what it has found. */
#ifndef CLI_EXPLORE_EXPLORATION_H
#define CLI_EXPLORE_EXPLORATION_H

#include <stdio.h>

#include "suite.h"
#include "trial.h"

/* Runs that ended alike. */
typedef struct outcome {
  trial first;  /* its world is kept only while it may still be shrunk */
  trial shrunk; /* the run that the token gives, if that is not the first */
  char *token;
  char *pinned_token; /* of the first run with its random numbers, or NULL if it drew none */
  unsigned count;
  unsigned marks;    /* the first run's rondo_world_marks */
  char *explanation; /* lines, or NULL */
  bool is_unsteady;  /* its schedule has also given something else */
} outcome;

typedef struct exploration {
  launch command;
  rondo_search_options search;
  unsigned jobs;
  bool depends_on_random; /* an outcome comes only with the numbers of its run */
  rondo_time timeout;     /* 0 to go by the usual run */
  bool by_exit, as_json;
  bool jobs_given, by_given;
  const char *junit;

  limits limits;
  unsigned runs, hangs, marks;
  bool complete;
  bool runs_collide; /* or may, so that it went on with one job */
  bool by_test;      /* a known runner has run, and --by was not given */
  suite suite;
  int usual_code;
  outcome *outcomes;
  size_t outcome_count, outcome_capacity;
} exploration;

/* These give 0, or an exit code after saying why. A signal ends them early. */
int exploration_search(exploration *self);
int exploration_explain(exploration *self); /* its outcomes */
int exploration_examine(exploration *self); /* its flaky tests */

/* A run with only the tests that have these ids, or with all for NULL. */
int exploration_rerun(exploration *self, trial *run, const json_t *ids,
                      const rondo_schedule *schedule, unsigned flags);

/* outcomes.c */
bool ended_alike(const exploration *self, const trial *one, const trial *other);
outcome *outcome_find(const exploration *self, const trial *trial);

/* Counts the trial, and takes it over or frees it. */
void outcome_add(exploration *self, trial *trial);

/* Whether the report is to show it. In one by test, that is a failure which no test accounts for.
 */
bool outcome_is_shown(const exploration *self, const outcome *outcome);
bool outcomes_raise_alarm(const exploration *self);

/* Whether an outcome or a test has turned out to depend on more than its schedule. */
bool outcomes_show_chance(const exploration *self);

/* Puts the usual one first, and the others in the order of the runs that first gave them. */
void outcomes_sort(exploration *self);
void outcome_set_token(outcome *outcome, const rondo_world *world);

/* Whether outputs tell outcomes apart, in a search that did not end by itself. */
bool outputs_may_be_noisy(const exploration *self);

/* Whether the outputs differ so often that something other than the order must be the cause. */
bool outputs_are_noisy(const exploration *self);
void outcomes_free(exploration *self);

/* report.c */
void progress_show(const exploration *self, const char *activity);
void progress_clear(void);
void print_outcomes(FILE *to, const exploration *self);

/* Its lines as one text, or null if there are none. */
json_t *reason_as_json(const char *reason);
void report_as_text(const exploration *self);
void report_as_json(const exploration *self);

#endif
