/* The observer that writes a recording. */
#ifndef OBSERVE_TRACE_H
#define OBSERVE_TRACE_H

#include <rondo/types.h>

/* Starts a recording if RONDO_TRACE names a directory. */
void trace_start_if_asked(rondo_loop *loop);

#endif
