/* The descriptors and streams that a spawn sets up for its child. */
#ifndef IO_CHILD_STDIO_H
#define IO_CHILD_STDIO_H

#include <rondo/process.h>

/* As `launch`, with the options' stdio. The new streams reach the caller only on success. */
pid_t launch_with_stdio(rondo_loop *loop, const rondo_spawn_options *options);

#endif
