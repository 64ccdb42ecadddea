/* The guards that `rondo run` asks for through the environment. */
#ifndef OBSERVE_GUARDS_H
#define OBSERVE_GUARDS_H

#include <rondo/types.h>

void guards_start_if_asked(rondo_loop *loop);

#endif
