#include "imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/test.h"

static uintptr_t dynamic_entry(const struct link_map *library, Elf64_Sxword tag) {
  const Elf64_Dyn *entry = library->l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
  return entry->d_un.d_ptr;
}

static void redirect_table(const struct link_map *library, Elf64_Sxword start, Elf64_Sxword size,
                           void *(*replace)(const char *name)) {
  const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(library, DT_SYMTAB);
  const char *names = (const char *)dynamic_entry(library, DT_STRTAB);
  const Elf64_Rela *relocations = (const Elf64_Rela *)dynamic_entry(library, start);
  uintptr_t page = (uintptr_t)getpagesize();
  for (size_t i = 0; i < dynamic_entry(library, size) / sizeof *relocations; i++) {
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    void *replacement = symbol->st_shndx == SHN_UNDEF ? replace(names + symbol->st_name) : NULL;
    if (!replacement) continue;
    uintptr_t slot = library->l_addr + relocations[i].r_offset;
    assert_ok(mprotect((void *)(slot / page * page), page, PROT_READ | PROT_WRITE));
    *(void **)slot = replacement;
  }
}

void imports_redirect(const void *address, void *(*replace)(const char *name)) {
  Dl_info info;
  struct link_map *library = NULL;
  assert_true(dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP));
  redirect_table(library, DT_JMPREL, DT_PLTRELSZ, replace);
  redirect_table(library, DT_RELA, DT_RELASZ, replace);
}
