#include "os/call_stack.h"

#include <execinfo.h>

enum { OWN_FRAMES = 2 }; /* this function's frame, and one that a sanitizer may add */

__attribute__((noinline)) int call_stack(void **frames, int capacity) {
  if (capacity > CALL_STACK_MAX) capacity = CALL_STACK_MAX;
  void *all[OWN_FRAMES + CALL_STACK_MAX];
  int total = backtrace(all, OWN_FRAMES + capacity), next = 0, count = 0;
  while (next < total && all[next] != __builtin_return_address(0)) next++;
  while (next < total && count < capacity) frames[count++] = all[next++];
  return count;
}
