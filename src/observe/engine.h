/* The engine that a loop's guards ask about the code that it runs. */
#ifndef OBSERVE_ENGINE_H
#define OBSERVE_ENGINE_H

#include <rondo/guard.h>

/* NULL if the loop has none now. */
const rondo_engine *engine_of(const rondo_loop *loop);

/* Also once the engine has gone. NULL if it has no name. */
const char *engine_name(const rondo_loop *loop);

/* The loop whose engine runs on this thread, or NULL. */
rondo_loop *engine_loop_here(void);

/* Node has more loops than it has threads of JavaScript, for internal work. */
bool loop_is_internal(const rondo_loop *loop);

#endif
