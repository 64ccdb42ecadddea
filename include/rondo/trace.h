/* Tracing. docs/tracing.md says what a trace shows. */
#ifndef RONDO_TRACE_H
#define RONDO_TRACE_H

#include <rondo/types.h>

/* For a callback that only passes the call on: traces and warnings then name `code`, which is cast
 * from any function, in its place. It costs one branch when nothing looks on. */
RONDO_API void rondo_name_callback(rondo_loop *loop, void (*code)(void));

#endif
