/* The return addresses on this thread's stack. */
#ifndef OS_CALL_STACK_H
#define OS_CALL_STACK_H

enum { CALL_STACK_MAX = 32 };

/* As backtrace(3), which musl lacks. Gives at most CALL_STACK_MAX frames, the caller's first. */
int call_stack(void **frames, int capacity);

#endif
