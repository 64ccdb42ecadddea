#include "place.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../trace/symbols.h"

static char *shorten(const char *place) {
  char directory[PATH_MAX];
  size_t length = getcwd(directory, sizeof directory) ? strlen(directory) : 0;
  bool inside = length > 1 && strncmp(place, directory, length) == 0 && place[length] == '/';
  return strdup(inside ? place + length + 1 : place);
}

/* A C stack has the form that it has in a trace. */
static char *resolve_frames(const char *frames) {
  char *place = symbols_place_of(frames);
  char *shortened = place ? shorten(place) : NULL;
  free(place);
  return shortened;
}

char *place_resolve(const char *text) {
  if (!*text) return NULL;
  return text[strlen(text) - 1] == '\n' ? resolve_frames(text) : shorten(text);
}
