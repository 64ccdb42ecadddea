/* Arrays that grow with a trace. */
#ifndef CLI_TRACE_GROWTH_H
#define CLI_TRACE_GROWTH_H

#include <stddef.h>

/* Gives `array` with at least `count` elements, the new ones zero. Exits if memory is out. */
void *grown(void *array, size_t *capacity, size_t count, size_t element_size);

/* Says so, and exits. */
_Noreturn void out_of_memory(void);

#endif
