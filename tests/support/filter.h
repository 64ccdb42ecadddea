/* Seccomp filters, as sandboxes set them. */
#ifndef SUPPORT_FILTER_H
#define SUPPORT_FILTER_H

#include <linux/seccomp.h>

/* From now on, in this process and its children, the system call gets the seccomp `action`. */
void filter_call(unsigned call, unsigned action);

/* Kills on each call that rondo would like to make and that a filter written for libuv, or before
 * Linux 5.1, may not list. */
void filter_newer_calls(void);

/* Kills the process if it starts another. Threads are allowed. */
void filter_fork(void);

#endif
