/* Finding out, without dying of it, whether a seccomp filter forbids a system call. */
#ifndef BASE_SECCOMP_H
#define BASE_SECCOMP_H

#include <stdbool.h>

/* For a trial, which runs in a bare child that the sanitizers know nothing of. */
#define SECCOMP_TRIAL __attribute__((no_sanitize("address", "thread")))

/* `trial` makes the calls, through syscall(2), and gives false if one was refused. It runs in a
 * child, which the filter may kill, and only if there is a filter. */
bool seccomp_forbids(bool (*trial)(void));

#endif
