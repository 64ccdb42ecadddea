/* Finding out what a path or a descriptor is, without blocking and without opening the file.
 * Nothing is remembered by path or by descriptor, since either can come to mean another file at any
 * time. */
#ifndef IO_FILE_PROBE_H
#define IO_FILE_PROBE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Each kind allows all that the one before it does. */
typedef enum mount_kind {
  MOUNT_UNKNOWN, /* see file_probe_learn */
  MOUNT_SLOW,    /* a network, a FUSE server or a driver answers for it */
  MOUNT_LAYERED, /* its attributes are at hand, but its files may lie on a slow mount */
  MOUNT_DISK,
  MOUNT_MEMORY,
} mount_kind;

typedef struct file_facts {
  struct statx stat; /* may be out of date on a slow mount */
  mount_kind mount;
} file_facts;

/* Whether this process can probe at all. Ask before the calls below. */
bool file_probes_work(void);

/* Each gives 0, or -EAGAIN if the kernel cannot tell at once. A path may also be known to give
 * -ENOENT or -ENOTDIR. `flags` is 0 or O_NOFOLLOW, and `resolve` is for openat2(2). */
int file_probe_fd(int fd, file_facts *facts);
int file_probe_path(const char *path, int flags, uint64_t resolve, file_facts *facts);

/* Opens a path if all of it is cached. A descriptor, or a negative errno. */
int file_open_cached(const char *path, int flags, uint64_t resolve);

/* Learns the kind of the mount that holds `path` or, if that is NULL, `fd`. May block. */
void file_probe_learn(const char *path, int flags, int fd);

/* From now on, the mount of this file counts as MOUNT_LAYERED at best. */
void file_mount_was_slow(const file_facts *facts);

/* Probing a path takes a descriptor for a moment, which may be the last one. After -EMFILE, this
 * waits for the probes of other threads and holds off new ones, so that a second try is fair. */
void file_probes_stand_back(void);

#endif
