#ifndef CLI_EXPLORE_PLACE_H
#define CLI_EXPLORE_PLACE_H

/* A world's text for a place as FILE:LINE, relative to the current directory if the file lies in
 * it, for the caller to free. NULL if it is not known. */
char *place_resolve(const char *text);

#endif
