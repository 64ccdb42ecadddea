/* The program or library whose code is at an address. dladdr would go through all of the module's
 * symbols, and Node has tens of thousands. */
#ifndef OS_MODULE_H
#define OS_MODULE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Valid while the module stays loaded. */
typedef struct module {
  const char *path; /* of its file */
  bool is_program;
  uintptr_t base; /* what the dynamic linker added to its addresses */
  const ElfW(Phdr) * segments;
  size_t segment_count;
} module;

typedef struct module_search {
  module *found;
  uintptr_t address;
  size_t passed;
} module_search;

/* The program comes first. glibc names it "", and musl by the path that it was started with. */
static inline int module_take_if_inside(struct dl_phdr_info *each, size_t size, void *context) {
  (void)size;
  module_search *search = context;
  bool is_program = search->passed++ == 0;
  for (size_t i = 0; i < each->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &each->dlpi_phdr[i];
    uintptr_t offset = search->address - each->dlpi_addr - segment->p_vaddr;
    if (segment->p_type != PT_LOAD || offset >= segment->p_memsz) continue;
    *search->found = (module){is_program ? "/proc/self/exe" : each->dlpi_name, is_program,
                              each->dlpi_addr, each->dlpi_phdr, each->dlpi_phnum};
    return 1;
  }
  return 0;
}

static inline bool module_find(module *found, const void *address) {
  return dl_iterate_phdr(module_take_if_inside, &(module_search){found, (uintptr_t)address, 0});
}

#endif
