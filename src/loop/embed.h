/* Running inside another loop, which waits on our descriptor between turns. */
#ifndef LOOP_EMBED_H
#define LOOP_EMBED_H

#include <rondo/types.h>

/* At the end of a run: sees that the descriptor will tell of whatever comes next, if the loop is
 * embedded. Gives the loop's next `runner`. */
void *embed_hand_over(rondo_loop *loop);

/* Something is being started between turns. */
void embed_notify(rondo_loop *loop);

#endif
