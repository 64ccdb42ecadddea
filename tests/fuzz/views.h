/* The three views of a trace, written to memory. */
#ifndef FUZZ_VIEWS_H
#define FUZZ_VIEWS_H

#include <stdbool.h>

#include "cli/trace/sink.h"

/* A path that can be read, for serve_file to put a saved trace at. */
#define SERVED_TRACE "/dev/null"

sink *views_create(bool shows_internal);

/* Once they are finished: the terminal got no control character, no text can end the page's
 * element, and the JSON is a saved trace. */
void views_check(void);

#endif
