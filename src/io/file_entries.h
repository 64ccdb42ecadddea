/* The file actions that read directories. Each may block, and makes one block of memory that holds
 * the entries and their names. */
#ifndef IO_FILE_ENTRIES_H
#define IO_FILE_ENTRIES_H

#include <rondo/file_op.h>

int64_t file_scandir(rondo_file_op *op);
int64_t file_readdir(rondo_file_op *op);

#endif
