/* What closing a terminal's stream needs of the terminal module. */
#ifndef IO_TERMINAL_H
#define IO_TERMINAL_H

#include <rondo/types.h>

/* Undoes the stream's changes of mode. Call it while the descriptor is still open. */
void terminal_closing(rondo_handle *terminal);

#endif
