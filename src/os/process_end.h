/* A last step before the process ends without running its exit handlers. */
#ifndef OS_PROCESS_END_H
#define OS_PROCESS_END_H

#include <stdbool.h>

/* From now on `step` runs at rondo_process_ending, and before whatever a fault, `abort` or a signal
 * such as SIGTERM would have done. It must be async-signal-safe. The process may survive it, unless
 * `is_sure`. Call this once. */
void process_end_call(void (*step)(bool is_sure));

/* For a signal handler that may have taken the place of this module's. */
void process_end_signal_caught(int signal);

/* After such a handler was removed. */
void process_end_signal_released(int signal);

#endif
