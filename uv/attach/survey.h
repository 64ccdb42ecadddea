/* Decides whether the layer can take the place of a host's loop, from the two symbol tables alone.
 * The layer asks this of what is loaded, and `rondo info` asks it of files. */
#ifndef UV_ATTACH_SURVEY_H
#define UV_ATTACH_SURVEY_H

#include "elf_image.h"

enum { JUMP_SIZE = 14, MAX_JUMPS = 512 };

/* Each is an address within its own image. */
typedef struct jump {
  uint64_t from; /* a function of the host */
  uint64_t to;   /* the layer's function of the same name */
} jump;

typedef struct survey {
  char obstacle[256]; /* the cause and the way out, if the survey failed */
  size_t jump_count;
  jump jumps[MAX_JUMPS]; /* by rising `from` */
} survey;

/* Whether the image exports a loop, and not merely a wrapper or a stand-in for a few functions. */
bool exports_libuv(const elf_image *image);

/* Whether the file is libuv alone. Anything else that exports a loop may call it directly, without
 * the dynamic linker. */
bool is_libuv_path(const char *path);

/* For a host whose callers the dynamic linker binds to the layer. */
bool survey_for_binding(survey *result, const elf_image *host, const elf_image *layer);

/* For a host whose functions must be overwritten with jumps. */
bool survey_for_jumps(survey *result, const elf_image *host, const elf_image *layer);

#endif
