/* Callbacks that wait in a plain list: immediates and exit hooks. */
#ifndef LOOP_IMMEDIATE_H
#define LOOP_IMMEDIATE_H

#include <rondo/types.h>

/* Runs those that were queued before the call. */
void immediates_run(rondo_loop *loop);
void before_exit_hooks_run(rondo_loop *loop);
void exit_hooks_run(rondo_loop *loop);

#endif
