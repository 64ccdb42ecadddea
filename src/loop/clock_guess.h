/* A time that is surely not before now, for less than the price of reading the clock. That reading
 * waits for all memory accesses before it, and so costs far more than its own few nanoseconds in a
 * run of timer restarts. */
#ifndef LOOP_CLOCK_GUESS_H
#define LOOP_CLOCK_GUESS_H

#include <rondo/loop.h>

/* Zeroed, it is ready for use. */
typedef struct clock_guess {
  uint64_t cycles;  /* the processor's counter, just before the last reading */
  rondo_time limit; /* that reading, plus the most that the window can last */
} clock_guess;

/* The window is 8.2 µs long on a counter of 500 MHz, and shorter on any real one. */
enum { GUESS_WINDOW_CYCLES = 4096, GUESS_WINDOW_NS = 10000 };

/* Reads the clock, when the counter has just shown `cycles`. */
clock_guess clock_guess_at(uint64_t cycles);

/* Never less than it gave before. */
static inline rondo_time clock_at_most(clock_guess *guess) {
#ifdef __x86_64__
  uint64_t cycles = __builtin_ia32_rdtsc();
  if (cycles - guess->cycles >= GUESS_WINDOW_CYCLES) *guess = clock_guess_at(cycles);
  return guess->limit;
#else
  (void)guess;
  return rondo_clock();
#endif
}

#endif
