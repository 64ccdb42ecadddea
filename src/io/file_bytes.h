/* The file actions that read into memory, or write from it. Each may block. */
#ifndef IO_FILE_BYTES_H
#define IO_FILE_BYTES_H

#include <rondo/file_op.h>

int64_t file_read(rondo_file_op *op);
int64_t file_write(rondo_file_op *op);
int64_t file_read_all(rondo_file_op *op);

#endif
