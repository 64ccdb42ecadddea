#include "mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_map(mapped_file *file, const char *path) {
  *file = (mapped_file){0};
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return false;
  struct stat status;
  if (fstat(fd, &status) == 0) {
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes != MAP_FAILED) *file = (mapped_file){bytes, (size_t)status.st_size};
  }
  close(fd);
  return file->bytes;
}

void file_unmap(mapped_file *file) {
  if (file->bytes) munmap((void *)file->bytes, file->size);
  *file = (mapped_file){0};
}
