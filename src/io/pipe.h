/* What closing a pipe's stream needs of the pipe module. */
#ifndef IO_PIPE_H
#define IO_PIPE_H

#include <rondo/types.h>

/* Removes the file of a listener that rondo_unix_listen made. Call it while the socket is still
 * open: afterwards the name could be somebody else's. */
void pipe_closing(rondo_handle *pipe);

#endif
