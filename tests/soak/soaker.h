/* What the two C programs of the soak share. soak.js says what they do, and asks them for reports.
 */
#ifndef SOAK_SOAKER_H
#define SOAK_SOAKER_H

#include <rondo.h>

extern rondo_loop *loop;

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
_Noreturn void check_failed(const char *condition, const char *file, int line);

size_t below(size_t limit);

typedef struct soaker {
  rondo_fn start;
  rondo_fn churn;  /* every 10 ms */
  rondo_fn report; /* prints a line of JSON, for each line on stdin */
  rondo_fn finish; /* at the end of stdin; the loop must then end by itself */
} soaker;

void soak(const soaker *soaker);

#endif
