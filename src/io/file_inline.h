/* Doing a file operation on the loop's thread, if it is sure not to block. */
#ifndef IO_FILE_INLINE_H
#define IO_FILE_INLINE_H

#include <rondo/file_op.h>

/* In place of a result: nothing was done, and the operation has to go to the pool. */
#define FILE_MAY_BLOCK INT64_MIN

/* The same, but file_inline_prepare may let later ones run inline. */
#define FILE_MOUNT_UNKNOWN (INT64_MIN + 1)

/* Gives the operation's result or one of the two above. `*budget` is how many bytes it may read,
 * and is lowered by those that it does. */
int64_t file_inline(rondo_file_op *op, size_t *budget);

/* Call this in the pool, before the operation itself. */
void file_inline_prepare(const rondo_file_op *op);

#endif
