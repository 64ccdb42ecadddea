/* Overwrites the start of a loaded host's functions with jumps to the layer. */
#ifndef UV_ATTACH_REDIRECT_H
#define UV_ATTACH_REDIRECT_H

#include "survey.h"

/* Writes all of the survey's jumps, or none: 0 or a negative errno. */
int redirect_all(const survey *plan, const elf_image *host, const elf_image *layer);

/* Exchanges the first JUMP_SIZE bytes of a function with `bytes`: 0 or a negative errno. */
int redirect_exchange(uintptr_t function, unsigned char bytes[JUMP_SIZE]);

#endif
