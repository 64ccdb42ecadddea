/* Repeatable random numbers for property tests. */
#ifndef SUPPORT_SEEDED_H
#define SUPPORT_SEEDED_H

#include <stdint.h>

/* SplitMix64. */
static inline uint64_t seeded_next(uint64_t *state) {
  uint64_t mixed = *state += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return mixed ^ mixed >> 31;
}

static inline uint64_t seeded_below(uint64_t *state, uint64_t limit) {
  return seeded_next(state) % limit;
}

#endif
