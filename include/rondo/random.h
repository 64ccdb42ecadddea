/* Random bytes from the kernel, fit for keys. Errors are those of getrandom(2). */
#ifndef RONDO_RANDOM_H
#define RONDO_RANDOM_H

#include <rondo/work.h>

/* Fills `data` in the pool; it is the loop's until `done` runs, in poll. */
RONDO_API rondo_id rondo_random(rondo_loop *loop, void *data, size_t size, rondo_status_fn done,
                                void *context);

/* Fills `data` on this thread, which may be any. Soon after boot, it may wait for entropy. */
RONDO_API int rondo_random_fill(void *data, size_t size);

#endif
