/* What the command and the layer agree on. */
#ifndef UV_ATTACH_ENVIRONMENT_H
#define UV_ATTACH_ENVIRONMENT_H

/* Holds the id of the process that the user asked for. It lasts through exec, so it covers a
 * script's interpreter. That process is refused if the layer cannot attach; its children are left
 * alone. */
#define COMMAND_PID_VARIABLE "RONDO_COMMAND_PID"

enum { EXIT_CANNOT_RUN = 126 };

#endif
