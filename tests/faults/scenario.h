/* What a scenario has to work with. It starts something on a loop, passes every result through
 * `ok`, checks every byte, and calls `reach_goal` at its end. At the first error it is given up,
 * and the driver closes its handles. */
#ifndef FAULTS_SCENARIO_H
#define FAULTS_SCENARIO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Unlike cmocka's assertions, this may fail on any thread. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
_Noreturn void check_failed(const char *condition, const char *file, int line);

/* Whether the scenario goes on: neither this result nor an earlier one was an error. */
#define ok(result) ok_at(result, __FILE__, __LINE__)
bool ok_at(int64_t result, const char *file, int line);

/* Starts an operation, with `debt` as its callback's context:
 * `OWED(rondo_shutdown(stream, on_shutdown, debt))`. If it is accepted, the callback must call
 * `pay` with that exactly once, and not before the call has returned. Otherwise it must not run. */
#define OWED(start)                     \
  ({                                    \
    void *debt = debt_open();           \
    ok(debt_settle_start(debt, start)); \
  })
void *debt_open(void);
int64_t debt_settle_start(void *debt, int64_t result);
void pay(void *debt);

/* Callbacks that only pay. */
void on_done(void *debt, int status);
void on_written(void *debt, int status, size_t written);

void reach_goal(void);

/* Has the driver close the descriptor at the end, unless `disown_fd` comes first. */
int own_fd(int fd);
void disown_fd(int fd);

int count_open_fds(void);

/* Frees what rondo has handed over. */
void free_handed_over(void *block);

/* The bytes that scenarios send, and a check of those that arrive at `*position`, which moves. */
enum { PAYLOAD_SIZE = 48 * 1024 };
const char *payload(void);
void check_payload(size_t *position, const char *data, size_t size);

/* No call fails from here on. */
void scenario_lift_fault(void);

/* Whether this process is the child of a spawn, on its way to its program. */
bool scenario_is_in_spawn(void);

/* Forks, and returns in the child alone, whose end becomes that of the parent. */
void scenario_move_to_child(void);

/* For the driver. */

typedef struct outcome {
  int error; /* the first */
  const char *file;
  int line;
  bool reached_goal;
} outcome;

/* `give_up` is called at the first error. */
void scenario_begin(void (*give_up)(void));

/* Checks that every debt was paid, and closes the scenario's descriptors. */
outcome scenario_end(void);

#endif
