/* Runs part of a test in a forked child: for what exits, dies, or changes the process for good. */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

typedef struct child_result {
  int status;        /* the exit code, or 128 plus the signal */
  char output[8192]; /* the start of its stdout and stderr together */
} child_result;

/* Forks once the other threads sleep. The child calls exit(0) when `body` returns. A failed
 * assertion aborts it, and so does taking more than a minute. */
child_result run_in_child(void (*body)(void *context), void *context);

/* Fails the test, showing the child's output, unless the child exits with 0. */
void assert_child_passes(void (*body)(void *context), void *context);

#endif
