/* How the unwinder of Debian's GCC finds a module's tables. glibc has had it since 2.35. */
#include <elf.h>
#include <stddef.h>

#include "os/module.h"

/* The start of glibc's struct dl_find_object, as it is on x86-64 and arm64. */
typedef struct found_object {
  unsigned long long flags;
  void *map_start, *map_end, *link_map, *eh_frame;
} found_object;

int find_object(void *address, found_object *result) __asm__("_dl_find_object");

int find_object(void *address, found_object *result) {
  module found;
  if (!module_find(&found, address)) return -1;
  *result = (found_object){0};
  for (size_t i = 0; i < found.segment_count; i++)
    if (found.segments[i].p_type == PT_GNU_EH_FRAME)
      result->eh_frame = (void *)(found.base + found.segments[i].p_vaddr);
  return 0;
}
