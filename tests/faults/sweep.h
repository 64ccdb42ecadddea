/* Runs a scenario once without a fault, and then once for each fault that it could have had, each
 * time in a new process. No run may crash, hang, or leak memory or a descriptor, and each must:
 *
 * - pay every debt exactly once;
 * - reach its goal or get an error, which an UNSEEN fault forbids;
 * - after an error, reach its goal in a second try on the same loop.
 *
 * FAULT_DEPTH says how many of the calls from one place in rondo's code get their faults; 0 is all.
 * FAULT_ONLY=NAME picks scenarios, with * and ? as in the shell. */
#ifndef FAULTS_SWEEP_H
#define FAULTS_SWEEP_H

#include <stdbool.h>
#include <stddef.h>

typedef struct scenario {
  const char *name;
  void (*start)(void); /* in an empty working directory */
} scenario;

/* A loop of the library's or of the layer's. */
typedef struct subject {
  int (*create)(void);
  bool (*run)(void); /* gives whether it was stopped while it was alive */
  void (*stop)(void);
  void (*close_handles)(void);
  int (*destroy)(void);
} subject;

/* Gives main's result. */
int sweep(const subject *subject, const scenario *scenarios, size_t count);

#endif
