/* The contents of a source map, version 3, with or without sections. */
#ifndef NODE_MAPPINGS_H
#define NODE_MAPPINGS_H

typedef struct mappings mappings;

typedef struct mapping {
  const char *source; /* with the map's root before it; NULL if the place has none */
  int line, column;   /* from 0 */
} mapping;

/* Overwrites `json`. What it gives is never freed, and maps nothing where the text is damaged. */
mappings *mappings_parse(char *json);

mapping mappings_find(const mappings *map, int line, int column);

/* From 0 to 63, or -1. */
int base64_digit(char character);

#endif
