/* A recording's texts as the trace has them, and the sources that its places name. */
#ifndef CLI_TRACE_TEXTS_H
#define CLI_TRACE_TEXTS_H

#include "recording.h"

typedef struct texts {
  json_t *about;
  json_t *symbols;
  json_t *files; /* whether each file that was named has been looked for */
  size_t source_bytes;
  const recording *recording;
  struct text_entry *entries; /* by id */
  size_t count;
} texts;

void texts_init(texts *texts, json_t *about);
void texts_destroy(texts *texts);

/* The ids are this recording's from now on. */
void texts_load(texts *texts, const recording *from);

/* Gives a borrowed string, or NULL. */
json_t *texts_name(texts *texts, uint32_t id);

/* Sets `at` and `projectAt`, as far as they are known. Their files join the trace's sources. */
void texts_put_place(texts *texts, json_t *args, uint32_t id);

/* Whether the name is that of one of the library's own functions. */
bool texts_is_rondo(const texts *texts, uint32_t id);

#endif
