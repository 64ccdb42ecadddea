#include "growth.h"

#include <stdlib.h>
#include <string.h>

#include "../message.h"

void out_of_memory(void) {
  exit(complain(EXIT_OWN_FAILURE, "out of memory; trace with a lower --max-size"));
}

void *grown(void *array, size_t *capacity, size_t count, size_t element_size) {
  if (array && count <= *capacity) return array;
  size_t larger = count + *capacity / 2 + 1;
  char *moved = reallocarray(array, larger, element_size);
  if (!moved) out_of_memory();
  memset(moved + *capacity * element_size, 0, (larger - *capacity) * element_size);
  *capacity = larger;
  return moved;
}
