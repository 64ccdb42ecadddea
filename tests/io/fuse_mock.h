/* A FUSE mount with one file, "file", served by a child process. Its names, attributes and bytes
 * may all be cached, which makes it look as much like a local file system as FUSE can. */
#ifndef IO_FUSE_MOCK_H
#define IO_FUSE_MOCK_H

#include <stdatomic.h>

#define FUSE_MOCK_TEXT "served by a mock"

typedef struct fuse_counts {
  atomic_int from_mounter, from_others; /* requests, by the thread that waited for them */
} fuse_counts;

/* What the kernel caches lasts `valid_seconds`. The server ends with the calling thread. */
fuse_counts *fuse_mock_mount(const char *path, unsigned valid_seconds);

#endif
