/* Which of Node's loops a schedule is about. */
#ifndef UV_LAYER_ROLE_H
#define UV_LAYER_ROLE_H

#include <rondo.h>

/* For a new loop: rondo_loop_flags. */
unsigned role_flags(void);

/* For a loop that is about to run JavaScript. */
void role_assign(rondo_loop *loop);

#endif
