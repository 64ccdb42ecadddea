/* Stands in for cli/mapped_file.c. A fuzzer's input then lies on the heap, where a read past its
 * end is caught, and no path that the input names is opened. */
#ifndef FUZZ_SERVED_FILE_H
#define FUZZ_SERVED_FILE_H

#include <stddef.h>

/* From now on, file_map gives these bytes for `path`. */
void serve_file(const char *path, const void *bytes, size_t size);

#endif
