/* A whole file, read only where it is looked at: Node is 100 MB. */
#ifndef CLI_MAPPED_FILE_H
#define CLI_MAPPED_FILE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct mapped_file {
  const char *bytes;
  size_t size;
} mapped_file;

/* False, and an empty file, if it is empty or cannot be read. */
bool file_map(mapped_file *file, const char *path);
void file_unmap(mapped_file *file);

#endif
