#ifndef LOOP_HOOK_H
#define LOOP_HOOK_H

#include <rondo/hook.h>

#include "base/list.h"

/* Runs the hooks of one phase that are started now. */
void hooks_run(rondo_loop *loop, list *hooks);

#endif
