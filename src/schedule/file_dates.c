/* Puts the times of files that change during a run on its clock, as a stat shows them. On the disk
 * they stay real. */
#include <fcntl.h>
#include <rondo/file.h>
#include <sys/stat.h>

#include "os/monotonic.h"
#include "schedule/hash.h"
#include "schedule/scheduler.h"
#include "schedule/virtual_clock.h"

enum { MAX_PROBES = 64 };

static rondo_time time_of(struct timespec time) {
  return time.tv_sec < 0 ? 0 : (rondo_time)time.tv_sec * RONDO_SECOND + (rondo_time)time.tv_nsec;
}

/* NULL if there is no room. */
static file_date *entry_for(uint64_t device, uint64_t inode) {
  uint64_t file = (inode ^ (uint64_t)mix((uint32_t)device, (uint32_t)(device >> 32)) << 32) + 1;
  for (uint32_t i = 0, at = mix((uint32_t)inode, (uint32_t)device); i < MAX_PROBES; i++) {
    file_date *entry = &this_world->file_dates[(at + i) % MAX_FILE_DATES];
    uint64_t owner = 0;
    if (atomic_compare_exchange_strong(&entry->file, &owner, file) || owner == file) return entry;
  }
  return NULL;
}

/* In whole milliseconds, so that it is never ahead of Date.now(). */
void file_dates_note_change(void) {
  rondo_time date = clock_date_at(this_world->now);
  this_world->last_change = date - date % RONDO_MILLISECOND;
}

static void record(int fd, const char *path) {
  struct stat file;
  if (path ? stat(path, &file) : fstat(fd, &file)) return;
  file_date *entry = entry_for(file.st_dev, file.st_ino);
  if (!entry) return;
  entry->real = time_of(file.st_mtim);
  entry->shown = this_world->last_change;
}

/* A change that no operation here was seen to make, such as a child's, is taken for the latest. One
 * that has left the two times apart has set them, or has not touched the contents. */
static void translate(rondo_stat *file) {
  rondo_time real = time_of(file->modified);
  file_date *entry = entry_for(file->device, file->inode);
  if (!entry) return;
  if (entry->real != real && real > this_world->real_start && real == time_of(file->changed)) {
    entry->real = real;
    entry->shown = this_world->last_change;
  }
  if (entry->real != real || !entry->shown) return;
  struct timespec *times[] = {&file->accessed, &file->modified, &file->changed, &file->created};
  for (size_t i = 0; i < sizeof times / sizeof times[0]; i++)
    if (time_of(*times[i]) == real) *times[i] = timespec_of(entry->shown);
  if (time_of(file->changed) < entry->shown) file->changed = timespec_of(entry->shown);
}

void file_dates_after_file(const rondo_file_op *op, int64_t result) {
  if (result < 0) return;
  if (op->action == RONDO_FILE_STAT) {
    rondo_stat *file = op->out;
    if (time_of(file->modified) + RONDO_SECOND > this_world->real_start) translate(file);
  }
  if (op->action == RONDO_FILE_OPEN && op->flags & (O_TRUNC | O_EXCL)) record((int)result, NULL);
  if (op->action == RONDO_FILE_WRITE && op->fd > 2) record(op->fd, NULL);
  if (op->action == RONDO_FILE_TRUNCATE) record(op->fd, NULL);
  if (op->action == RONDO_FILE_MKDIR) record(-1, op->path);
  if (op->action == RONDO_FILE_COPY) record(-1, op->to);
}
