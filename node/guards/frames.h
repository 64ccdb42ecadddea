/* Stacks as text: a line for each frame, the innermost first, as in "spin (/srv/app.js:3:7)". */
#ifndef NODE_FRAMES_H
#define NODE_FRAMES_H

#include <stddef.h>

#include "source_map.h"

typedef enum frame_owner { OF_NODE, OF_PACKAGE, OF_PROJECT } frame_owner;

frame_owner owner_of_file(const char *path);

/* Appends a frame to `stack`, if it fits whole. */
void frames_add(char *stack, size_t size, const char *function, const position *at);

/* As `locate` of rondo_engine. It keeps the project's frames, and the function of Node or of a
 * package that the innermost has called. */
char *frames_locate(const char *stack);

#endif
