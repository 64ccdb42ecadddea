/* The blocks of memory that rondo holds. Any thread may call these. */
#ifndef FAULTS_BLOCKS_H
#define FAULTS_BLOCKS_H

#include <stddef.h>

void blocks_note(void *block);
void blocks_forget(void *block);
size_t blocks_held(void);

#endif
