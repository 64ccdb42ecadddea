/* The file actions that move bytes from one file to another. Each may block. */
#ifndef IO_FILE_COPY_H
#define IO_FILE_COPY_H

#include <rondo/file_op.h>

int64_t file_send(rondo_file_op *op);
int64_t file_copy(rondo_file_op *op);

#endif
