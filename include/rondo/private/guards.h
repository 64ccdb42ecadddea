/* What the agent and the libuv layer tell the guards, beyond the public API. */
#ifndef RONDO_PRIVATE_GUARDS_H
#define RONDO_PRIVATE_GUARDS_H

#include <rondo/private/tools.h>

/* Writes a guard's report to stderr: `words` after the name of the process or, under RONDO_JSON,
 * one line with `fields`, which are the members of a JSON object. */
RONDO_PRIVATE int rondo_report(rondo_loop *loop, const char *guard, const char *words,
                               const char *fields);

#endif
