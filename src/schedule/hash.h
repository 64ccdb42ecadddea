/* Keys and draws. Stored tokens depend on these, so they never change. */
#ifndef SCHEDULE_HASH_H
#define SCHEDULE_HASH_H

#include <stdint.h>

static inline uint32_t mix(uint32_t one, uint32_t other) {
  uint64_t bits = ((uint64_t)one << 32 | other) + UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return (uint32_t)((bits ^ bits >> 31) >> 16);
}

#endif
