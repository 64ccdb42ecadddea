/* Source maps for the watchdog. shared/source_maps.js does the same in JavaScript, which cannot run
 * while the loop is blocked. Any thread may call these; the maps are those of the whole process. */
#ifndef NODE_SOURCE_MAP_H
#define NODE_SOURCE_MAP_H

#include <stdbool.h>

typedef struct position {
  char file[1024];  /* a path */
  int line, column; /* from 1 */
} position;

bool source_map_is_noted(const char *file);

/* Takes over `url`, from the file's sourceMappingURL comment. It reads nothing yet. */
void source_map_note(const char *file, char *url);

/* Moves a position to the user's source. It stays if the map is missing or damaged. */
void source_map_apply(position *at);

/* In place: a file: URL becomes its path, and any other text stays. */
void url_to_path(char *text);

#endif
