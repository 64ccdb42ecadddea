/* Puts the times of files that change during a run on its clock, as a stat shows them in any of its
 * processes. On the disk they stay real.
 *
 * A change that rondo makes itself is recorded for its file. Any other, such as a shell's, is
 * looked up in the world's `moments`, which say what the date was at each tick of the kernel's
 * coarse clock. The date may go far within one tick, so after a change it waits for the next. */
#include <fcntl.h>
#include <rondo/file.h>
#include <sys/stat.h>

#include "os/monotonic.h"
#include "schedule/date.h"
#include "schedule/hash.h"
#include "schedule/scheduler.h"

/* A change that is looked up may seem later than it was, by less than MAX_ERROR_NS. */
enum { MAX_PROBES = 64, MAX_ERROR_NS = 20000000 };

/* clock/ stands in front of stat. */
static _Thread_local bool wants_real_times;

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

static moment *moment_at(uint32_t number) { return &this_world->moments[number % MAX_MOMENTS]; }

void file_dates_note_change(void) {
  atomic_compare_exchange_strong(&this_world->changed_at, &(rondo_time){0}, date_shown());
}

/* Any process may have changed files, and the shell that waits for it may go on to. */
__attribute__((destructor)) static void note_exit(void) {
  if (this_world) file_dates_note_change();
}

void file_dates_follow(rondo_time date) {
  if (this_world->date_is_real) return;
  if (this_world->changed_at && date >= this_world->changed_at + MAX_ERROR_NS) {
    for (rondo_time real = date_real(); date_real_coarse() < real;) date_pause();
    this_world->changed_at = this_world->foreign_reader ? date : 0;
  }
  rondo_time real = date_real_coarse();
  uint32_t count = this_world->moment_count;
  bool is_new = moment_at(count - 1)->real != real;
  moment *latest = moment_at(count - 1 + is_new);
  latest->real = real;
  latest->date = date;
  if (is_new) this_world->moment_count = count + 1;
}

/* The date at a real time of the run. */
static rondo_time look_up(rondo_time real) {
  uint32_t end = this_world->moment_count, first = end > MAX_MOMENTS ? end - MAX_MOMENTS + 1 : 0;
  while (end - first > 1) {
    uint32_t middle = first + (end - first) / 2;
    *(moment_at(middle)->real <= real ? &first : &end) = middle;
  }
  return moment_at(first)->date;
}

static void record(int fd, const char *path) {
  struct stat file;
  wants_real_times = true;
  int error = path ? stat(path, &file) : fstat(fd, &file);
  wants_real_times = false;
  file_date *entry = error ? NULL : entry_for(file.st_dev, file.st_ino);
  if (!entry) return;
  entry->real = time_of(file.st_mtim);
  entry->shown = date_shown();
}

/* The kernel's stamps have nanoseconds. One without has been set by a program, or is shown already.
 */
static bool is_stamp_of_run(rondo_time time, rondo_time changed) {
  if (time < this_world->real_start || time > changed || time % RONDO_MILLISECOND == 0)
    return false;
  return time == changed || time % 1000;
}

void rondo_virtual_file_times(uint64_t device, uint64_t inode, struct timespec times[4]) {
  rondo_time modified = time_of(times[0]), changed = time_of(times[1]);
  if (!this_world || this_world->date_is_real || wants_real_times) return;
  if (changed + RONDO_SECOND < this_world->real_start) return;
  file_date *entry = entry_for(device, inode);
  if (entry && entry->real != modified && is_stamp_of_run(modified, changed)) {
    entry->real = modified;
    entry->shown = look_up(modified);
  }
  for (size_t i = 0; i < 4; i++) {
    rondo_time real = time_of(times[i]);
    if (entry && entry->shown && real == entry->real)
      times[i] = timespec_of(entry->shown);
    else if (is_stamp_of_run(real, i == 2 ? RONDO_NEVER : changed))
      times[i] = timespec_of(look_up(real));
  }
  /* A file is born before it is modified, and that is a change. */
  if (!entry || entry->real != modified || !entry->shown) return;
  if (time_of(times[1]) < entry->shown) times[1] = times[0];
  if (time_of(times[3]) > entry->shown) times[3] = times[0];
}

static void translate(rondo_stat *file) {
  struct timespec times[] = {file->modified, file->changed, file->accessed, file->created};
  rondo_virtual_file_times(file->device, file->inode, times);
  file->modified = times[0];
  file->changed = times[1];
  file->accessed = times[2];
  file->created = times[3];
}

void file_dates_after_file(const rondo_file_op *op, int64_t result) {
  if (result < 0 || this_world->date_is_real) return;
  if (op->action == RONDO_FILE_STAT) translate(op->out);
  if (op->action == RONDO_FILE_OPEN && op->flags & (O_TRUNC | O_EXCL)) record((int)result, NULL);
  if (op->action == RONDO_FILE_WRITE && op->fd > 2) record(op->fd, NULL);
  if (op->action == RONDO_FILE_TRUNCATE) record(op->fd, NULL);
  if (op->action == RONDO_FILE_MKDIR) record(-1, op->path);
  if (op->action == RONDO_FILE_COPY) record(-1, op->to);
}
