/* What the command, the agent and the preloaded libraries need beyond the public API.
 *
 * The headers of this folder are not installed, and may change in any release. A function that is
 * declared RONDO_PRIVATE here is exported by the layer, where the agent finds it, but not by
 * librondo.so or librondo.a. */
#ifndef RONDO_PRIVATE_TOOLS_H
#define RONDO_PRIVATE_TOOLS_H

#include <rondo.h>

#define RONDO_PRIVATE RONDO_API

/* Whether this process runs under a schedule or on virtual time. */
RONDO_PRIVATE bool rondo_in_world(void);

/* The rondo_world_flags that apply to this loop. With RONDO_LOOP_AUXILIARY, its engine answers for
 * the places. */
RONDO_PRIVATE unsigned rondo_schedule_flags(rondo_loop *loop);

/* Says that the running callback has answered a request that was made at `place`. That becomes the
 * place of all the events of its descriptor or job since the last answer. With `connection`, it
 * goes to all events without an answer that have that text for their place. */
RONDO_PRIVATE void rondo_schedule_answer(rondo_loop *loop, const char *place,
                                         const char *connection);

/* From now on the keys of the loop's choices depend on `scope`, which is not 0, and not on what ran
 * before or in which process. So a test has the same keys in its suite and alone. The children and
 * workers that it starts are in the scope too. */
RONDO_PRIVATE void rondo_schedule_set_scope(rondo_loop *loop, uint32_t scope);

/* Gives rondo_world_get_schedule the exit status of the run, for the schedule's `outcome`. */
RONDO_PRIVATE void rondo_world_set_status(rondo_world *world, int status);

/* The scope in which a choice of the world's log was made, or 0. */
RONDO_PRIVATE uint32_t rondo_world_scope_of(const rondo_world *world, const rondo_choice *choice);

/* How likely a choice of the world's log is to be the cause, from 0 for the likeliest. */
typedef unsigned (*rondo_rank_fn)(void *context, const rondo_choice *choice);

/* rondo_shrink, with only the choices whose rank is below `ranks`. The same answers of `trial` lead
 * to the same schedules. */
RONDO_PRIVATE int rondo_shrink_ranked(rondo_schedule *shrunk, const rondo_world *world,
                                      unsigned ranks, rondo_rank_fn rank, unsigned max_trials,
                                      rondo_trial_fn trial, void *context);

/* Gives the world, which now lasts for one more call of rondo_world_destroy. */
RONDO_PRIVATE rondo_world *rondo_world_share(rondo_world *world);

/* Sends a signal, and gives 0 or a negative errno. Under a schedule, its receiver may then run. */
RONDO_PRIVATE int rondo_schedule_kill(int pid, int signal);

/* Is set in a child that was lent the world's variables, and holds its own LD_PRELOAD. */
#define RONDO_LENT_VARIABLE "RONDO_LENT"

/* Says that this thread is about to make another act, as with a signal, so that the next poll waits
 * for what comes of it. */
RONDO_PRIVATE void rondo_schedule_expect(void);

/* Says that the run has ended. A process that outlives it goes on in real time. */
RONDO_PRIVATE void rondo_world_end(rondo_world *world);

/* As rondo_virtual_date, but the read is no choice of the schedule. */
RONDO_PRIVATE rondo_time rondo_quiet_date(void);

/* The same for a thread that may sleep in real time: between two of its reads, the world's date
 * moves at least as far as the real one. 0 for a thread that runs a loop. */
RONDO_PRIVATE rondo_time rondo_foreign_date(void);

/* Turns a file's real times into the world's: of modification, change, access and birth. */
RONDO_PRIVATE void rondo_virtual_file_times(uint64_t device, uint64_t inode,
                                            struct timespec times[4]);

/* Says that the kernel will send this process a signal after a real delay, until which the clock
 * must not jump. 0 takes that back. */
RONDO_PRIVATE void rondo_schedule_alarm(rondo_time delay);

/* Whether the world's schedule chooses values too: readings of the clock, random numbers and
 * collections. It does not for virtual time alone, or in format 1. */
RONDO_PRIVATE bool rondo_schedule_has_values(void);
RONDO_PRIVATE bool rondo_schedule_has_long_delays(void);

/* Whether it chooses them for this loop now. If not, the next four do nothing. */
RONDO_PRIVATE bool rondo_schedule_chooses(rondo_loop *loop);

/* Says that the program's own code is about to read the date, or the monotonic clock. */
RONDO_PRIVATE void rondo_schedule_read_clock(rondo_loop *loop, bool is_date);

/* Fills `bytes` from the run's seed. What is not for the project comes from a stream of its own. */
RONDO_PRIVATE void rondo_schedule_draw(rondo_loop *loop, bool for_project, void *bytes,
                                       size_t size);

/* Logs the current place as one that draws, if the seed is pinned. */
RONDO_PRIVATE void rondo_schedule_note_draw(rondo_loop *loop);

/* Chooses whether the engine is to collect its garbage now. */
RONDO_PRIVATE bool rondo_schedule_collects(rondo_loop *loop);

typedef struct rondo_poll_facts {
  bool has_moved; /* since the last call, the loop has done what it does in every replay */
  rondo_time delayed, delayed_long; /* all delays of the run so far, and the long ones */
} rondo_poll_facts;

/* What long delays need to know of an engine's timers. 0 stands for none. */
typedef struct rondo_engine_timers {
  rondo_time short_due;   /* of the next timer for which events may wait */
  rondo_time short_clear; /* if they do, no long timer may be due by then */
  rondo_time long_due;    /* of the next long timer */
  rondo_time long_limit;  /* long delays may take `delayed` up to this */
  rondo_time limit;       /* and any others up to this */
} rondo_engine_timers;

typedef void (*rondo_poll_fn)(const rondo_poll_facts *facts, rondo_engine_timers *timers);

/* Has `fn` called before each poll in which the schedule chooses values. NULL ends that. */
RONDO_PRIVATE void rondo_schedule_before_poll(rondo_loop *loop, rondo_poll_fn fn);

typedef enum rondo_choice_form {
  RONDO_FORM_WAIT,  /* the value is how many times an event let something else go first */
  RONDO_FORM_VALUE, /* the value says whether something happens, or how much of it */
  RONDO_FORM_NOTE,  /* no choice: an entry that only tells what happened */
} rondo_choice_form;

/* What a report needs to know of a kind of choice. */
typedef struct rondo_choice_kind {
  rondo_choice_form form;
  /* For a wait, the event's verb. For a value, a sentence that says what happened. In that, {it} is
   * the subject and its place, {timer} the next timer to run, {time} the amount as a time, and
   * {pieces} the pieces of a read. */
  const char *words;
  const char *before_immediate; /* joins the next immediate to the sentence, or is NULL */
  const char *noun;             /* of the subject; NULL for that of the operation */
} rondo_choice_kind;

RONDO_PRIVATE const rondo_choice_kind *rondo_choice_kind_of(const rondo_choice *choice);

/* Gives the place of the next handle or operation that the running callback makes. The text is
 * copied, and NULL is no place. -ENOENT without rondo_remember_places. */
RONDO_PRIVATE int rondo_set_next_place(rondo_loop *loop, const char *place);

/* If this process has a seccomp filter, and RONDO_SECCOMP is not set, asks in a child which of
 * rondo's calls the filter allows, and puts the answer in that variable. Gives what setenv(3) does.
 */
RONDO_PRIVATE int rondo_seccomp_export(void);

#endif
