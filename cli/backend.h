/* The choice of back end, which reaches the command through RONDO_BACKEND. */
#ifndef CLI_BACKEND_H
#define CLI_BACKEND_H

#include <rondo.h>

/* Reads `option`, the value of --backend, or RONDO_BACKEND if that is NULL. Gives 0, or an exit
 * code after saying why: the name is wrong, or the kernel refuses that back end. */
int backend_choose(const char *option, rondo_backend *backend);

/* Puts the choice into this process's environment: 0, or -1 with errno set. */
int backend_export(rondo_backend backend);

/* Why rondo_backend_probe gave `error` for io_uring. The text lasts until the next call. */
const char *backend_refusal(int error);

#endif
