#include "os/call_stack.h"

#include <stddef.h>
#include <unwind.h>

typedef struct walk {
  const void *first; /* the frames before this one are skipped */
  void **frames;
  int count, capacity;
} walk;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context) {
  walk *walk = context;
  void *address = (void *)_Unwind_GetIP(frame);
  if (!address || walk->count == walk->capacity) return _URC_END_OF_STACK;
  if (walk->count || address == walk->first) walk->frames[walk->count++] = address;
  return _URC_NO_REASON;
}

__attribute__((noinline)) int call_stack(void **frames, int capacity) {
  /* The unwinder aborts if it has no table for itself, as in a program that musl-gcc has linked. */
  if (!_Unwind_FindEnclosingFunction((char *)call_stack + 1)) return 0;
  walk walk = {__builtin_return_address(0), frames, 0,
               capacity < CALL_STACK_MAX ? capacity : CALL_STACK_MAX};
  _Unwind_Backtrace(add_frame, &walk);
  return walk.count;
}
