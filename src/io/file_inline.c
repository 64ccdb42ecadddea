#include "io/file_inline.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "io/file_action.h"
#include "io/file_bytes.h"
#include "io/file_probe.h"

/* Copying this much takes about as long as handing the read to the pool. */
enum { LARGEST_READ = 512 * 1024 };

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

static struct opened_file *slot_for(file_inline_state *state, int fd) {
  return &state->opened[(unsigned)fd % FILE_FD_SLOTS];
}

/* O_NONBLOCK keeps a lease, or a FIFO that has just taken the file's place, from holding the loop.
 */
static int64_t inline_open(rondo_file_op *op, file_inline_state *state) {
  if (op->flags & ~PLAIN_OPEN_FLAGS) return FILE_MAY_BLOCK;
  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  int fd = file_open_cached(op->path, op->flags | O_NONBLOCK, 0);
  if (fd < 0) return FILE_MAY_BLOCK;
  if (!(op->flags & O_NONBLOCK)) fcntl(fd, F_SETFL, op->flags);
  if (S_ISREG(facts.stat.stx_mode))
    *slot_for(state, fd) = (struct opened_file){fd, facts.mount == MOUNT_DISK, facts.stat.stx_ino};
  return fd;
}

/* Closing may start to write a file back, or free all the blocks of one that has no name left. */
static int64_t inline_close(rondo_file_op *op, file_inline_state *state) {
  struct opened_file opened = *slot_for(state, op->fd);
  *slot_for(state, op->fd) = (struct opened_file){0};
  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  bool read_only = (opened.fd == op->fd && opened.inode == facts.stat.stx_ino) ||
                   (fcntl(op->fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
  return read_only && facts.stat.stx_nlink ? rondo_file_run(op) : FILE_MAY_BLOCK;
}

/* A file in memory is all there unless the system has swapped something out. */
static bool is_all_in_memory(const file_facts *facts) {
  struct sysinfo system;
  return facts->mount == MOUNT_MEMORY && sysinfo(&system) == 0 &&
         system.freeswap == system.totalswap;
}

/* Safe on any descriptor without O_DIRECT: a file that cannot promise not to wait refuses. */
static int64_t read_without_waiting(const rondo_file_op *op) {
  int64_t offset = op->offset < 0 ? RONDO_FILE_POSITION : op->offset;
  ssize_t got = preadv2(op->fd, op->pieces, (int)op->count, offset, RWF_NOWAIT);
  return got < 0 ? FILE_MAY_BLOCK : got;
}

/* A short read of a regular file must have reached its end. If only the start was cached, the read
 * is taken back, and the pool does all of it. */
static int64_t settle_short_read(const rondo_file_op *op, int64_t got, const struct statx *stat) {
  if (!S_ISREG(stat->stx_mode) || (uint64_t)got == stat->stx_size) return got;
  int64_t reached = op->offset < 0 ? lseek(op->fd, 0, SEEK_CUR) : op->offset + got;
  if (reached >= (int64_t)stat->stx_size) return got;
  if (op->offset < 0) lseek(op->fd, -got, SEEK_CUR);
  return FILE_MAY_BLOCK;
}

static int64_t read_examined(rondo_file_op *op, size_t wanted, const file_facts *facts) {
  if (is_all_in_memory(facts)) return file_read(op);
  int64_t got = read_without_waiting(op);
  return got < 0 || (size_t)got == wanted ? got : settle_short_read(op, got, &facts->stat);
}

/* For a file that is very likely on a disk, looking at it can wait until a read is short. */
static int64_t read_unexamined(rondo_file_op *op, size_t wanted) {
  file_facts facts;
  int64_t got = read_without_waiting(op);
  if (got < 0 || (size_t)got == wanted || file_probe_fd(op->fd, &facts)) return got;
  return settle_short_read(op, got, &facts.stat);
}

static bool is_affordable(uint64_t size, const file_inline_state *state) {
  return size <= LARGEST_READ && size <= state->budget;
}

static int64_t spend(file_inline_state *state, int64_t result) {
  if (result > 0) state->budget -= (size_t)result < state->budget ? (size_t)result : state->budget;
  return result;
}

/* With O_DIRECT, even a read that may not wait goes to the disk and waits for it. */
static int64_t inline_read(rondo_file_op *op, file_inline_state *state) {
  if (op->count > IOV_MAX || fcntl(op->fd, F_GETFL) & O_DIRECT) return FILE_MAY_BLOCK;
  size_t wanted = 0;
  for (size_t i = 0; i < op->count; i++) wanted += op->pieces[i].iov_len;
  const struct opened_file *opened = slot_for(state, op->fd);
  if (opened->on_disk && opened->fd == op->fd && wanted && is_affordable(wanted, state))
    return spend(state, read_unexamined(op, wanted));

  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  bool affordable = is_affordable(wanted, state) || is_affordable(facts.stat.stx_size, state);
  if (!affordable || !S_ISREG(facts.stat.stx_mode)) return FILE_MAY_BLOCK;
  return spend(state, read_examined(op, wanted, &facts));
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

static int64_t inline_read_all(rondo_file_op *op, file_inline_state *state) {
  file_facts facts;
  int64_t verdict = examine_file(op, &facts);
  if (verdict) return verdict;
  if (!S_ISREG(facts.stat.stx_mode) || !is_affordable(facts.stat.stx_size, state))
    return FILE_MAY_BLOCK;
  int fd = file_open_cached(op->path, O_RDONLY | O_NONBLOCK, 0);
  if (fd < 0) return FILE_MAY_BLOCK;
  int64_t result = read_whole(fd, &facts, &op->out);
  close(fd);
  return spend(state, result);
}

int64_t file_inline(rondo_file_op *op, file_inline_state *state) {
  if (!file_probes_work()) return FILE_MAY_BLOCK;
  switch (op->action) {
    case RONDO_FILE_READ_ALL:
      return inline_read_all(op, state);
    case RONDO_FILE_OPEN:
      return inline_open(op, state);
    case RONDO_FILE_CLOSE:
      return inline_close(op, state);
    case RONDO_FILE_READ:
      return inline_read(op, state);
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
