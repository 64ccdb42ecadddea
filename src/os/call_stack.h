/* The return addresses on this thread's stack. */
#ifndef OS_CALL_STACK_H
#define OS_CALL_STACK_H

enum { CALL_STACK_MAX = 32 };

/* As backtrace(3), but the first frame is always the caller's: a sanitizer's backtrace puts one of
 * its own before that. Gives at most CALL_STACK_MAX frames. */
int call_stack(void **frames, int capacity);

#endif
