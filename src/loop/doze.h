/* While many quick file jobs are under way, to spin for each result or to be woken for it would
 * double their cost. The loop sleeps for a moment instead, deaf to other threads. */
#ifndef LOOP_DOZE_H
#define LOOP_DOZE_H

#include <rondo.h>
#include <stdbool.h>

/* The kernel adds 50 µs of slack. */
enum { DOZE_NS = 1000 };

typedef struct dozer {
  rondo_time woke_at;
  rondo_time crowded_at; /* when other work last kept the CPU long past a doze's end */
  unsigned lazy_dozes;   /* in a row, each far longer than the work before it */
} dozer;

bool doze_pays(const rondo_loop *loop);

/* Reports a doze: when it began, how long it took, and whether results came. */
void doze_note(rondo_loop *loop, rondo_time start, rondo_time waited, bool fruitful);

#endif
