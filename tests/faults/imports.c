#include "imports.h"

#include <sys/mman.h>
#include <unistd.h>

#include "os/module.h"
#include "support/test.h"

static uintptr_t dynamic_entry(const module *library, Elf64_Sxword tag) {
  const Elf64_Phdr *segment = library->segments;
  while (segment->p_type != PT_DYNAMIC) segment++;
  const Elf64_Dyn *entry = (const Elf64_Dyn *)(library->base + segment->p_vaddr);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
  return entry->d_un.d_ptr;
}

/* glibc has added the base, and musl has not. */
static const void *dynamic_table(const module *library, Elf64_Sxword tag) {
  uintptr_t address = dynamic_entry(library, tag);
  return (const void *)(address < library->base ? library->base + address : address);
}

static void redirect_table(const module *library, Elf64_Sxword start, Elf64_Sxword size,
                           void *(*replace)(const char *name)) {
  const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
  const char *names = dynamic_table(library, DT_STRTAB);
  const Elf64_Rela *relocations = dynamic_table(library, start);
  uintptr_t page = (uintptr_t)getpagesize();
  for (size_t i = 0; i < dynamic_entry(library, size) / sizeof *relocations; i++) {
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    void *replacement = symbol->st_shndx == SHN_UNDEF ? replace(names + symbol->st_name) : NULL;
    if (!replacement) continue;
    uintptr_t slot = library->base + relocations[i].r_offset;
    assert_ok(mprotect((void *)(slot / page * page), page, PROT_READ | PROT_WRITE));
    *(void **)slot = replacement;
  }
}

void imports_redirect(const void *address, void *(*replace)(const char *name)) {
  module library = {0};
  assert_true(module_find(&library, address));
  redirect_table(&library, DT_JMPREL, DT_PLTRELSZ, replace);
  redirect_table(&library, DT_RELA, DT_RELASZ, replace);
}
