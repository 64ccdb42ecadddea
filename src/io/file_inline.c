#include "io/file_inline.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "io/file_action.h"
#include "io/file_bytes.h"
#include "io/file_probe.h"
#include "os/monotonic.h"

/* Copying this much takes about as long as handing the read to the pool. */
enum { LARGEST_READ = 512 * 1024 };

/* A cached open or read takes a small part of this. */
enum { SLOW_CALL_NS = 1000000 };

/* Any other flag may write, truncate, create or go around the cache. */
enum {
  PLAIN_OPEN_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_DIRECTORY | O_NONBLOCK | O_NOCTTY | O_NOATIME
};

/* O_NOFOLLOW if the operation means a symbolic link itself. */
static int link_flag(const rondo_file_op *op) {
  if (op->action == RONDO_FILE_OPEN) return op->flags & O_NOFOLLOW;
  return op->action == RONDO_FILE_READLINK || op->flags & RONDO_FILE_NO_FOLLOW ? O_NOFOLLOW : 0;
}

/* 0 if the operation's target is on a mount of at least this kind; else what file_inline gives. */
static int64_t examine(const rondo_file_op *op, mount_kind least, file_facts *facts) {
  uint64_t resolve = op->action == RONDO_FILE_REALPATH ? RESOLVE_NO_SYMLINKS : 0;
  int status = op->path ? file_probe_path(op->path, link_flag(op), resolve, facts)
                        : file_probe_fd(op->fd, facts);
  if (status) return status == -EAGAIN ? FILE_MAY_BLOCK : status;
  if (facts->mount == MOUNT_UNKNOWN) return FILE_MOUNT_UNKNOWN;
  return facts->mount >= least ? 0 : FILE_MAY_BLOCK;
}

/* The same for an operation that reaches the file itself, and not only its attributes. */
static int64_t examine_file(const rondo_file_op *op, file_facts *facts) {
  int64_t verdict = examine(op, MOUNT_DISK, facts);
  if (verdict) return verdict;
  return S_ISREG(facts->stat.stx_mode) || S_ISDIR(facts->stat.stx_mode) ? 0 : FILE_MAY_BLOCK;
}

static int64_t inline_stat(rondo_file_op *op) {
  file_facts facts;
  int64_t verdict = examine(op, MOUNT_LAYERED, &facts);
  if (!verdict) file_stat_from(op->out, &facts.stat);
  return verdict;
}

/* The probe's errors do not count: access(2) goes by the real user, and checks its mode first. */
static int64_t inline_access(rondo_file_op *op) {
  file_facts facts;
  int64_t verdict = examine(op, op->mode == F_OK ? MOUNT_LAYERED : MOUNT_DISK, &facts);
  return verdict <= FILE_MOUNT_UNKNOWN ? verdict : rondo_file_run(op);
}

/* A link's text may be on the disk, but that a file is no link is known at once. */
static int64_t inline_readlink(rondo_file_op *op) {
  file_facts facts;
  int64_t verdict = examine(op, MOUNT_LAYERED, &facts);
  if (verdict) return verdict;
  return S_ISLNK(facts.stat.stx_mode) ? FILE_MAY_BLOCK : -EINVAL;
}

static bool is_absolute_and_normal(const char *path) {
  if (*path != '/') return false;
  for (const char *name = path; *name;) {
    size_t length = strcspn(++name, "/");
    if (length <= 2 && strspn(name, ".") == length) return false;
    name += length;
  }
  return true;
}

/* Such a path is its own real path if it leads through no link. */
static int64_t inline_realpath(rondo_file_op *op) {
  if (!is_absolute_and_normal(op->path)) return FILE_MAY_BLOCK;
  file_facts facts;
  int64_t verdict = examine(op, MOUNT_LAYERED, &facts);
  if (verdict) return verdict;
  op->out = strdup(op->path);
  return op->out ? 0 : -ENOMEM;
}

/* A file scanner (fanotify) may have the kernel hold each open and read until it permits them, and
 * nothing shows that beforehand. So those calls are timed, and a mount on which one has slept is
 * not opened or read inline again. */
typedef struct call_timer {
  uint64_t start;
  long sleeps;
} call_timer;

static long thread_sleeps(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

static call_timer time_call(void) { return (call_timer){monotonic_now(), thread_sleeps()}; }

static void judge_call(call_timer timer, const file_facts *facts) {
  if (monotonic_now() - timer.start > SLOW_CALL_NS && thread_sleeps() != timer.sleeps)
    file_mount_was_slow(facts);
}

/* O_NONBLOCK keeps a lease, or a FIFO that has just taken the file's place, from holding the loop.
 */
static int open_examined(const char *path, int flags, const file_facts *facts) {
  call_timer timer = time_call();
  int fd = file_open_cached(path, flags | O_NONBLOCK, 0);
  judge_call(timer, facts);
  return fd;
}

static int64_t inline_open(rondo_file_op *op) {
  if (op->flags & ~PLAIN_OPEN_FLAGS) return FILE_MAY_BLOCK;
  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  int fd = open_examined(op->path, op->flags, &facts);
  if (fd < 0) return FILE_MAY_BLOCK;
  if (!(op->flags & O_NONBLOCK)) fcntl(fd, F_SETFL, op->flags);
  return fd;
}

/* Closing may start to write a file back, or free all the blocks of one that has no name left. */
static int64_t inline_close(rondo_file_op *op) {
  if ((fcntl(op->fd, F_GETFL) & O_ACCMODE) != O_RDONLY) return FILE_MAY_BLOCK;
  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  return facts.stat.stx_nlink ? rondo_file_run(op) : FILE_MAY_BLOCK;
}

/* A file in memory is all there unless the system has swapped something out. */
static bool is_all_in_memory(const file_facts *facts) {
  struct sysinfo system;
  return facts->mount == MOUNT_MEMORY && sysinfo(&system) == 0 &&
         system.freeswap == system.totalswap;
}

/* A read that may not wait stops where the cache does, so it counts only if it got all that was
 * wanted or reached the end of the file. */
static int64_t read_cached(const rondo_file_op *op, int64_t offset, size_t wanted,
                           const file_facts *facts) {
  ssize_t got = preadv2(op->fd, op->pieces, (int)op->count, offset, RWF_NOWAIT);
  bool whole =
      got >= 0 && ((size_t)got == wanted || (uint64_t)(offset + got) >= facts->stat.stx_size);
  return whole ? got : FILE_MAY_BLOCK;
}

/* Other threads and processes may share the descriptor's position, so it may move only once, by a
 * whole read. A read that leaves it alone first finds out whether the bytes are cached. */
static int64_t read_examined(rondo_file_op *op, size_t wanted, const file_facts *facts) {
  if (is_all_in_memory(facts)) return file_read(op);
  if (op->offset >= 0) return read_cached(op, op->offset, wanted, facts);
  int64_t position = lseek(op->fd, 0, SEEK_CUR);
  if (position < 0) return FILE_MAY_BLOCK;
  bool at_end = (uint64_t)position >= facts->stat.stx_size;
  return at_end || read_cached(op, position, wanted, facts) >= 0 ? file_read(op) : FILE_MAY_BLOCK;
}

static bool is_affordable(uint64_t size, size_t budget) {
  return size <= LARGEST_READ && size <= budget;
}

static int64_t spend(size_t *budget, int64_t result) {
  if (result > 0) *budget -= (size_t)result < *budget ? (size_t)result : *budget;
  return result;
}

/* With O_DIRECT, even a read that may not wait goes to the disk and waits for it. */
static int64_t inline_read(rondo_file_op *op, size_t *budget) {
  if (op->count > IOV_MAX || fcntl(op->fd, F_GETFL) & O_DIRECT) return FILE_MAY_BLOCK;
  size_t wanted = 0;
  for (size_t i = 0; i < op->count; i++) wanted += op->pieces[i].iov_len;
  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  bool affordable = is_affordable(wanted, *budget) || is_affordable(facts.stat.stx_size, *budget);
  if (!affordable || !S_ISREG(facts.stat.stx_mode)) return FILE_MAY_BLOCK;
  call_timer timer = time_call();
  int64_t result = read_examined(op, wanted, &facts);
  if (result >= 0) judge_call(timer, &facts);
  return spend(budget, result);
}

/* Asks for one byte more than the file should have, so that growth shows. */
static int64_t read_whole(int fd, const file_facts *facts, void **out) {
  size_t size = facts->stat.stx_size;
  char *data = malloc(size + 1);
  if (!data) return -ENOMEM;
  rondo_file_op read = {.fd = fd, .pieces = &(struct iovec){data, size + 1}, .count = 1};
  if (read_examined(&read, size + 1, facts) != (int64_t)size) {
    free(data);
    return FILE_MAY_BLOCK;
  }
  data[size] = '\0';
  *out = data;
  return (int64_t)size;
}

static int64_t inline_read_all(rondo_file_op *op, size_t *budget) {
  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  if (!S_ISREG(facts.stat.stx_mode) || !is_affordable(facts.stat.stx_size, *budget))
    return FILE_MAY_BLOCK;
  int fd = open_examined(op->path, O_RDONLY, &facts);
  if (fd < 0) return FILE_MAY_BLOCK;
  int64_t result = read_whole(fd, &facts, &op->out);
  close(fd);
  return spend(budget, result);
}

int64_t file_inline(rondo_file_op *op, size_t *budget) {
  if (!file_probes_work()) return FILE_MAY_BLOCK;
  switch (op->action) {
    case RONDO_FILE_READ_ALL:
      return inline_read_all(op, budget);
    case RONDO_FILE_OPEN:
      return inline_open(op);
    case RONDO_FILE_CLOSE:
      return inline_close(op);
    case RONDO_FILE_READ:
      return inline_read(op, budget);
    case RONDO_FILE_STAT:
      return inline_stat(op);
    case RONDO_FILE_ACCESS:
      return inline_access(op);
    case RONDO_FILE_READLINK:
      return inline_readlink(op);
    case RONDO_FILE_REALPATH:
      return inline_realpath(op);
    default:
      return FILE_MAY_BLOCK;
  }
}

void file_inline_prepare(const rondo_file_op *op) {
  file_probe_learn(op->path, link_flag(op), op->fd);
}
