/* Starting a program in a new process. This knows nothing of loops. */
#ifndef IO_LAUNCH_H
#define IO_LAUNCH_H

#include <rondo/process.h>

enum { LAUNCH_KEEP = -1, LAUNCH_DEV_NULL = -2 };

/* Gives the child's pid once the program runs, or a negative errno once the child is gone. In place
 * of the options' stdio, descriptor n of the child becomes sources[n]: a descriptor of the parent,
 * or one of the values above. The array is overwritten. */
pid_t launch(const rondo_spawn_options *options, int *sources, int count);

#endif
