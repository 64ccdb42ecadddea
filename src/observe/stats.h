/* The text of `rondo run --stats`. */
#ifndef OBSERVE_STATS_H
#define OBSERVE_STATS_H

#include <rondo/types.h>

/* As rondo_print_stats, but also for a loop that another thread is running when the process exits.
 */
int stats_print(const rondo_loop *loop, int fd);

#endif
