#include "observe/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/monotonic.h"

enum { FIRST_SIZE = 4096, LARGEST_STEP = 1 << 20, LONGEST_COMMAND = 4096 };

static void *map(int fd, size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

/* A full disk must be an error here, not SIGBUS later; nor may a limit become SIGXFSZ. */
static int reserve(int fd, uint64_t from, uint64_t to) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && to > limit.rlim_cur) return -EFBIG;
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(fd, (off_t)from, (off_t)(to - from));
  return error == ENOSPC ? -EDQUOT : -error;
}

static int map_spent(trace_file *file, const char *directory) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/spent", directory) >= PATH_MAX) return -ENAMETOOLONG;
  int fd = (int)TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (fd < 0) return -errno;
  int error = reserve(fd, 0, sizeof *file->spent);
  if (!error && !(file->spent = map(fd, sizeof *file->spent))) error = -errno;
  close(fd);
  return error;
}

/* One that is too long loses its options first: Node's test runner puts dozens before the file. */
static void read_command(char *command, size_t size) {
  char words[LONGEST_COMMAND + 1] = "";
  int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  ssize_t length = read(fd, words, LONGEST_COMMAND);
  close(fd);
  size_t used = 0;
  for (char *word = words; word - words < length && used < size; word += strlen(word) + 1)
    if ((size_t)length <= size || strncmp(word, "--", 2) != 0)
      used += (size_t)snprintf(command + used, size - used, "%s%s", used ? " " : "", word);
}

static void write_header(rondo_recording *header) {
  *header = (rondo_recording){
      .version = RONDO_RECORDING_VERSION, .size = sizeof *header, .pid = getpid(), .tid = gettid()};
  read_command(header->command, sizeof header->command);
  snprintf(header->library_source, sizeof header->library_source, "%.*s",
           (int)(sizeof __FILE__ - sizeof "observe/trace_file.c"), __FILE__);
  atomic_thread_fence(memory_order_release); /* Whoever sees the magic sees the header. */
  memcpy(header->magic, RONDO_RECORDING_MAGIC, sizeof header->magic);
}

/* The whole limit is mapped at once; the file grows under the mapping. */
static int create(trace_file *file, const char *directory) {
  if (asprintf(&file->path, "%s/loop-XXXXXX", directory) < 0) {
    file->path = NULL;
    return -ENOMEM;
  }
  int fd;
  while ((fd = mkostemp(file->path, O_CLOEXEC)) < 0 && errno == EINTR)
    memset(strrchr(file->path, '-') + 1, 'X', strlen("XXXXXX"));
  if (fd < 0) return -errno;
  int error = reserve(fd, 0, FIRST_SIZE);
  if (!error && !(file->header = map(fd, file->max_size))) error = -errno;
  close(fd);
  if (error) unlink(file->path);
  return error;
}

int trace_file_open(trace_file *file, const char *directory, uint64_t max_size) {
  *file = (trace_file){.max_size = max_size < FIRST_SIZE ? FIRST_SIZE : max_size,
                       .size = sizeof(rondo_recording),
                       .allocated = FIRST_SIZE};
  int error = map_spent(file, directory);
  /* The loop that crosses the limit still gets a file, which says that the trace is cut. */
  uint64_t spent = error ? 0 : atomic_fetch_add(file->spent, FIRST_SIZE);
  if (!error) error = spent > file->max_size ? -ENOSPC : create(file, directory);
  if (error) {
    trace_file_close(file);
    return error;
  }
  write_header(file->header);
  if (spent + FIRST_SIZE > file->max_size) file->header->error = -ENOSPC;
  return 0;
}

void trace_file_close(trace_file *file) {
  if (file->header) munmap(file->header, file->max_size);
  if (file->spent) munmap((void *)file->spent, sizeof *file->spent);
  free(file->path);
  *file = (trace_file){0};
}

static __attribute__((noinline)) int grow(trace_file *file, uint64_t needed) {
  uint64_t step = file->allocated / 4 < LARGEST_STEP ? file->allocated / 4 : LARGEST_STEP;
  step = (step + needed + FIRST_SIZE - 1) / FIRST_SIZE * FIRST_SIZE;
  if (atomic_fetch_add(file->spent, step) + step > file->max_size) return -ENOSPC;
  int fd = (int)TEMP_FAILURE_RETRY(open(file->path, O_RDWR | O_CLOEXEC));
  if (fd < 0) return -errno;
  int error = reserve(fd, file->allocated, file->allocated + step);
  close(fd);
  if (error) return error;
  /* Cheaper than a fault for each page. A kernel that cannot do it takes the faults. */
  madvise((char *)file->header + file->allocated, step, MADV_POPULATE_WRITE);
  file->allocated += step;
  return 0;
}

/* Most of what a record costs is the kernel's clearing of the page that it goes to. */
static bool may_be_brief(const rondo_record *record) {
  enum { READ_IN_FULL = 1 << RONDO_RECORD_SCHEDULE | 1 << RONDO_RECORD_WAIT };
  return !((RONDO_RECORDS_WITH_BYTES | READ_IN_FULL) >> record->type & 1) &&
         !(record->kind | record->name | record->event | record->place | record->value);
}

bool trace_file_add(trace_file *file, const rondo_record *record, const void *bytes) {
  if (trace_file_full(file)) return false;
  bool brief = may_be_brief(record);
  uint64_t size =
      brief ? RONDO_BRIEF_RECORD_SIZE : sizeof *record + (bytes ? (record->value + 7) / 8 * 8 : 0);
  if (size > file->allocated - file->size) {
    int program_errno = errno;
    file->header->error = grow(file, size);
    errno = program_errno;
    if (file->header->error) return false;
  }
  rondo_record *added = (rondo_record *)((char *)file->header + file->size);
  if (brief) {
    added->type = record->type;
    added->queue = record->queue;
    added->flags = record->flags | RONDO_RECORD_BRIEF;
    added->id = record->id;
  } else {
    *added = *record;
  }
  /* Not rondo_clock: a schedule's virtual clock moves when it is read. */
  added->time = monotonic_now();
  if (bytes) memcpy(added + 1, bytes, record->value);
  file->size += size;
  /* Whoever sees the size sees the record. */
  __atomic_store_n(&file->header->size, file->size, __ATOMIC_RELEASE);
  return true;
}
