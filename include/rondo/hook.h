/* A hook runs once in every turn, in the idle, prepare or check phase. While an idle hook is
 * started, poll does not wait. Of a phase's hooks, the one that was started last runs first. */
#ifndef RONDO_HOOK_H
#define RONDO_HOOK_H

#include <rondo/types.h>

/* Makes a hook that is not started yet. */
RONDO_API int rondo_hook_create(rondo_loop *loop, rondo_handle **hook, rondo_phase phase,
                                rondo_fn fn, void *context);

/* Starting a started hook, or stopping a stopped one, does nothing. */
RONDO_API int rondo_hook_start(rondo_handle *hook);
RONDO_API int rondo_hook_stop(rondo_handle *hook);

#endif
