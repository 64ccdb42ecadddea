/* The kinds of choice, and the value that a schedule gives each: its decision if it has one, and
 * else what its strategy says. Stored tokens depend on all of this, so for a given format a key and
 * a strategy's value never change. */
#ifndef SCHEDULE_CHOICE_H
#define SCHEDULE_CHOICE_H

#include <rondo/private/tools.h>

/* libuv runs all results of one poll together, then the wake-ups; descriptors before or after
 * those; and exits last. Within one poll the stage never goes back. */
typedef enum poll_stage {
  STAGE_ANY,
  STAGE_FIRST_DESCRIPTORS,
  STAGE_RESULTS,
  STAGE_WAKEUPS,
  STAGE_LAST_DESCRIPTORS,
  STAGE_EXITS
} poll_stage;

typedef struct choice_kind {
  rondo_choice_kind shown; /* its form, and its words in a report */

  /* Values. 0 is the usual one, and the only one that a strategy gives unless it is named here. */
  unsigned taken_by; /* the strategies that give 1, each as 1 << its number */
  /* The random strategy's value. NULL for 1 now and then, or any value up to `most`. */
  uint32_t (*draw)(const rondo_choice *choice);

  /* Bounds. An event that waits has those of delay.h. */
  uint32_t most;    /* the greatest value; 0 if that depends on the place where it applies */
  bool stalls;      /* it holds the loop up, for no longer than delay_longest_stall */
  poll_stage stage; /* for an event: where in a poll it may come */

  uint32_t since; /* the format of token that added it, or 0; older ones do not make it */
} choice_kind;

enum { MAX_CHOICE_TYPES = 26 };

/* The table, by rondo_choice_type. */
extern const choice_kind choice_kinds[MAX_CHOICE_TYPES];

static inline bool choice_is(const rondo_choice *choice, rondo_choice_form form) {
  return choice_kinds[choice->type].shown.form == form;
}

/* Gives whether the schedule has a decision. */
bool choice_decided(uint32_t key, uint32_t *value);

/* Fills in the value, of at most `most`, and the flags, and gives the value. It does not log. */
uint32_t choice_make(rondo_choice *choice, uint32_t most);

/* What the random strategy draws. Each `salt` gives other numbers for the same key. */
uint32_t random_number(uint32_t key, uint32_t salt);

/* True once in `least` times, or in 2, 4... or 2^(levels - 1) times as many. The seed picks which,
 * so that some random schedules are gentle and some are wild. */
bool random_chance(uint32_t key, uint32_t salt, unsigned least, unsigned levels);

/* The salts. That of a kind without a `draw` is SALT_KINDS plus its type. */
enum {
  SALT_NEW_PRIORITY = 1,
  SALT_LATENESS,
  SALT_IMPATIENCE,
  SALT_START,
  SALT_SPLIT,
  SALT_SIZE,
  SALT_KINDS
};

#endif
