/* Saves the flight recorder's memory when there is a reason to. A process has one saver, and where
 * it has none, or is the child of a fork, the functions after the first do nothing. */
#ifndef OBSERVE_SAVER_H
#define OBSERVE_SAVER_H

#include <rondo/types.h>

/* Only the first call counts. `signal` asks for a recording, or is 0. */
int saver_start(const char *directory, int signal);

/* Each stall gets one file, which is replaced if it is asked for again. `since` names the stall. */
void saver_ask_for_stall(rondo_time since);

/* Waits, for a few seconds at most, until all that was asked for is saved. */
void saver_finish(void);

/* Whether the process is only still there to be saved, which is no stall. */
bool saver_holds_process(void);

#endif
