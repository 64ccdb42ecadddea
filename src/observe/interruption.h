/* Puts off the death of the process by SIGINT or SIGTERM for a moment, so that its loops can
 * report. The process still ends by that signal, and at once if it comes again. */
#ifndef OBSERVE_INTERRUPTION_H
#define OBSERVE_INTERRUPTION_H

#include <rondo/types.h>

/* Takes those of the two signals that the program neither handles nor ignores. `grace` is called in
 * the handler, and gives the time that the process may have, or 0. */
void interruption_catch(rondo_time (*grace)(void));

/* The same for a signal that the program has ceased to handle. */
void interruption_catch_again(int signal);

/* Not true before `grace` has returned. */
bool interruption_pending(void);

/* Ends the process this long from now; with 0, not until interruption_finish. */
void interruption_postpone(rondo_time delay);

/* Ends it now, if an interruption is pending. */
void interruption_finish(void);

#endif
