/* The views that go to a file: the JSON, and the page that holds it. */
#ifndef CLI_TRACE_FILE_VIEW_H
#define CLI_TRACE_FILE_VIEW_H

#include "sink.h"

/* Checks that the view which the path's ending names can be written there, and changes nothing.
 * Gives 0, or an exit code after saying why. */
int file_view_check(const char *path);

/* A failure is reported when it finishes. */
sink *file_view_create(const char *path);

#endif
