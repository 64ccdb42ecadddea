/* Loops' threads probe, and pool threads learn the kinds of mounts. They share only atomics, each
 * of which is right by itself: a stale value sends an operation to the pool. */
#include "io/file_probe.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/file_action.h"
#include "os/seccomp.h"

/* These are newer than the oldest headers that rondo builds with, or are in none. */
enum { UNIQUE_MOUNT_ID = 0x4000 };
enum { BCACHEFS_TYPE = 0xca451a4e, ZFS_TYPE = 0x2fc12fc1, GFS2_TYPE = 0x01161970 };
enum { ORANGEFS_TYPE = 0x20030528 };

enum { MOUNT_SLOTS = 256, KIND_BITS = 3, KIND_MASK = (1 << KIND_BITS) - 1 };

/* Each atomic here is a fact by itself and guards no other memory, so every order will do. */

/* Each is a mount's key with its kind in the low bits. */
static _Atomic uint64_t mounts[MOUNT_SLOTS];

/* Kept apart, since a key may expire. Mounts that share a slot only lose speed. */
static atomic_bool slow_mounts[MOUNT_SLOTS];

static atomic_bool usable;
static atomic_uint borrowed_descriptors;
static _Atomic time_t standing_back_until;

static time_t seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec;
}

int file_open_cached(const char *path, int flags, uint64_t resolve) {
  struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC, .resolve = resolve | RESOLVE_CACHED};
  return (int)file_result(syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how));
}

/* glibc's statx would fall back to a stat that can block. */
static bool read_cached_attributes(int fd, struct statx *stat) {
  unsigned fields = FILE_STAT_FIELDS | STATX_MNT_ID | UNIQUE_MOUNT_ID;
  *stat = (struct statx){0};
  return fd >= 0 &&
         syscall(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, fields, stat) == 0 &&
         stat->stx_mask & (STATX_MNT_ID | UNIQUE_MOUNT_ID);
}

/* A filter may refuse with any error, even -ENOENT, which a probe would believe. */
static void find_out_if_usable(void) {
  seccomp_review();
  usable = seccomp_allows(CALLS_INLINE_FILES) && file_open_cached("", O_PATH, 0) == -ENOENT &&
           file_open_cached("", O_PATH | O_CREAT, 0) == -EINVAL;
}

bool file_probes_work(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_out_if_usable);
  return atomic_load_explicit(&usable, memory_order_relaxed) && seccomp_allows(CALLS_INLINE_FILES);
}

/* Before Linux 6.8 a new mount may get the id of an old one, so there a key lasts for a second. */
static uint64_t mount_key(const struct statx *stat) {
  if (stat->stx_mask & UNIQUE_MOUNT_ID) return stat->stx_mnt_id << KIND_BITS;
  uint64_t device = (stat->stx_dev_major * 257U + stat->stx_dev_minor) & 0xffff;
  return ((uint64_t)seconds_now() << 40 ^ device << 24 ^ stat->stx_mnt_id) << KIND_BITS;
}

static _Atomic uint64_t *mount_slot(const struct statx *stat) {
  return &mounts[stat->stx_mnt_id % MOUNT_SLOTS];
}

int file_probe_fd(int fd, file_facts *facts) {
  if (!read_cached_attributes(fd, &facts->stat)) return -EAGAIN;
  uint64_t known = atomic_load_explicit(mount_slot(&facts->stat), memory_order_relaxed);
  bool is_ours = (known & ~(uint64_t)KIND_MASK) == mount_key(&facts->stat);
  facts->mount = is_ours ? known & KIND_MASK : MOUNT_UNKNOWN;
  if (facts->mount > MOUNT_LAYERED && slow_mounts[facts->stat.stx_mnt_id % MOUNT_SLOTS])
    facts->mount = MOUNT_LAYERED;
  return 0;
}

void file_mount_was_slow(const file_facts *facts) {
  slow_mounts[facts->stat.stx_mnt_id % MOUNT_SLOTS] = true;
}

/* Whether a probe may take a descriptor. If so, it lowers `borrowed_descriptors` afterwards. */
static bool borrow_descriptor(void) {
  borrowed_descriptors++;
  time_t until = standing_back_until;
  if (!until || seconds_now() > until) return true;
  borrowed_descriptors--;
  return false;
}

void file_probes_stand_back(void) {
  standing_back_until = seconds_now() + 1;
  /* Bounded, because the child of a fork may count a thread that it does not have. */
  for (int waits = 0; borrowed_descriptors && waits < 200; waits++) usleep(100);
}

/* An O_PATH descriptor never reaches the file's driver, and closing one releases no locks. */
int file_probe_path(const char *path, int flags, uint64_t resolve, file_facts *facts) {
  if (!borrow_descriptor()) return -EAGAIN;
  int fd = file_open_cached(path, O_PATH | flags, resolve);
  int status = fd == -ENOENT || fd == -ENOTDIR ? fd : file_probe_fd(fd, facts);
  if (fd >= 0) close(fd);
  borrowed_descriptors--;
  return status;
}

static mount_kind kind_of_type(unsigned type) {
  switch (type) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case BCACHEFS_TYPE:
    case ZFS_TYPE:
      return MOUNT_DISK;
    case TMPFS_MAGIC:
    case RAMFS_MAGIC:
      return MOUNT_MEMORY;
    case OVERLAYFS_SUPER_MAGIC:
      return MOUNT_LAYERED;
    default:
      return MOUNT_SLOW;
  }
}

/* These ask their server or their cluster in spite of AT_STATX_DONT_SYNC. */
static bool probing_blocks_on(unsigned type) {
  return type == V9FS_MAGIC || type == OCFS2_SUPER_MAGIC || type == CODA_SUPER_MAGIC ||
         type == GFS2_TYPE || type == ORANGEFS_TYPE;
}

static void learn_from(int fd) {
  struct statx before, after;
  struct statfs system;
  if (!read_cached_attributes(fd, &before)) return;
  unsigned type = fstatfs(fd, &system) == 0 ? system.f_type : 0;
  /* Another thread may have put another file in the descriptor's place. */
  if (!read_cached_attributes(fd, &after) || after.stx_mnt_id != before.stx_mnt_id) return;
  if (probing_blocks_on(type)) usable = false;
  atomic_store_explicit(mount_slot(&after), mount_key(&after) | kind_of_type(type),
                        memory_order_relaxed);
}

void file_probe_learn(const char *path, int flags, int fd) {
  if (!path) {
    learn_from(fd);
  } else if (borrow_descriptor()) {
    int opened = open(path, O_PATH | O_CLOEXEC | flags);
    learn_from(opened);
    if (opened >= 0) close(opened);
    borrowed_descriptors--;
  }
}
