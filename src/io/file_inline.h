/* Doing a file operation on the loop's thread, if it is sure not to block. */
#ifndef IO_FILE_INLINE_H
#define IO_FILE_INLINE_H

#include <rondo/file_op.h>

/* In place of a result: nothing was done, and the operation has to go to the pool. */
#define FILE_MAY_BLOCK INT64_MIN

/* The same, but file_inline_prepare may let later ones run inline. */
#define FILE_MOUNT_UNKNOWN (INT64_MIN + 1)

enum { FILE_FD_SLOTS = 256 };

/* A loop's. Zeroed, it is ready for use. */
typedef struct file_inline_state {
  size_t budget; /* the bytes that may still be read */
  /* Regular files that were opened inline. A descriptor may have been closed and used again unseen,
   * so this only says which system call to try first. */
  struct opened_file {
    int fd;
    bool on_disk;
    uint64_t inode;
  } opened[FILE_FD_SLOTS];
} file_inline_state;

/* Gives the operation's result or one of the two above. */
int64_t file_inline(rondo_file_op *op, file_inline_state *state);

/* Call this in the pool, before the operation itself. */
void file_inline_prepare(const rondo_file_op *op);

#endif
