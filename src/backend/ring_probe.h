/* Opening a ring, or finding out why that cannot be done. */
#ifndef BACKEND_RING_PROBE_H
#define BACKEND_RING_PROBE_H

struct io_uring;

/* Opens a ring for the calling thread. The errors are those of rondo_backend_probe, or -EMFILE. */
int ring_open(struct io_uring *ring, unsigned submissions, unsigned completions);

/* Opens a ring and closes it, unless this process has opened one before. */
int ring_probe(void);

#endif
