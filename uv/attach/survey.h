/* Decides whether the layer can take the place of a host's loop, without running any of it.
 * The layer asks this of what is loaded, and `rondo info` asks it of files. */
#ifndef UV_ATTACH_SURVEY_H
#define UV_ATTACH_SURVEY_H

#include "functions.h"
#include "machine.h"

/* Addresses are those within the host's image. */
typedef struct jump {
  uint64_t from; /* a function of the host */
  uint64_t at;   /* where its jump goes: `from` or, if only a branch fits there, another function */
  uint32_t size; /* the bytes at `from` that are overwritten, for it and for others */
  uint32_t function_size;
  int index; /* in layer_names */
} jump;

typedef struct survey {
  char obstacle[256]; /* the cause and the way out, if the survey failed */
  size_t jump_count;
  jump jumps[LAYER_FUNCTION_COUNT]; /* by rising `from` */
} survey;

/* Sets the obstacle, and gives false. */
bool survey_fails(survey *result, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether the image exports a loop, and not merely a wrapper or a stand-in for a few functions. */
bool exports_libuv(const elf_image *image);

/* Whether the file is libuv alone. Anything else that exports a loop may call it directly, without
 * the dynamic linker. */
bool is_libuv_path(const char *path);

/* For libuv.so, whose callers the dynamic linker binds to the layer. */
bool survey_for_binding(survey *result, const elf_image *host);

/* For a program or library that has libuv linked in: whether all its calls still go to the
 * functions that it exports. */
bool survey_calls(survey *result, const elf_image *host);

/* For a host whose functions must be overwritten with jumps. It includes the other two. */
bool survey_for_jumps(survey *result, const elf_image *host);

#endif
