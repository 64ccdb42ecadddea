#include "observe/symbol.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/module.h"

/* From cmake/joined.ld. The layer, which is not joined, is known by its name. */
extern const char library_code_start[] __attribute__((weak, visibility("hidden")));
extern const char library_code_end[] __attribute__((weak, visibility("hidden")));

typedef struct elf_file {
  const char *bytes;
  size_t size;
} elf_file;

typedef struct search {
  uintptr_t offset;
  const char *name;
} search;

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static const void *part_of(const elf_file *file, uint64_t offset, uint64_t size) {
  return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

/* The dynamic linker ignores sections, so a file that it has loaded may hold anything in them. */
static const void *table_of(const elf_file *file, uint64_t offset, uint64_t size) {
  return offset % sizeof(ElfW(Addr)) == 0 ? part_of(file, offset, size) : NULL;
}

static void search_table(search *search, const elf_file *file, const ElfW(Shdr) * table,
                         const ElfW(Shdr) * strings) {
  const ElfW(Sym) *symbols = table_of(file, table->sh_offset, table->sh_size);
  const char *names = part_of(file, strings->sh_offset, strings->sh_size);
  if (!symbols || !names || !strings->sh_size || names[strings->sh_size - 1]) return;
  for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
    const ElfW(Sym) *each = &symbols[i];
    bool is_function = ELF64_ST_TYPE(each->st_info) == STT_FUNC && each->st_size;
    if (!is_function || each->st_name >= strings->sh_size) continue;
    if (search->offset - each->st_value < each->st_size) search->name = names + each->st_name;
  }
}

static void search_file(search *search, const elf_file *file) {
  const ElfW(Ehdr) *header = part_of(file, 0, sizeof *header);
  const ElfW(Shdr) *sections =
      header ? table_of(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
  for (size_t i = 0; sections && i < header->e_shnum; i++) {
    bool has_symbols = sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM;
    if (has_symbols && sections[i].sh_link < header->e_shnum)
      search_table(search, file, &sections[i], &sections[sections[i].sh_link]);
  }
}

static elf_file map_file(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return (elf_file){0};
  struct stat status;
  void *bytes = fstat(fd, &status)
                    ? MAP_FAILED
                    : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  return bytes == MAP_FAILED ? (elf_file){0} : (elf_file){bytes, (size_t)status.st_size};
}

/* A program with C++ names has the means to read them. NULL for any other name. */
static char *demangle(const char *name) {
  char *(*demangler)(const char *, char *, size_t *, int *) =
      starts_with(name, "_Z") ? dlsym(RTLD_DEFAULT, "__cxa_demangle") : NULL;
  return demangler ? demangler(name, NULL, NULL, NULL) : NULL;
}

/* The compiler's copies of a function have a suffix, as in ".isra.0". */
static void describe(symbol *found, const search *search, const char *module) {
  const char *name = search->name ? search->name : "";
  char *readable = demangle(name);
  int length = (int)(readable ? strlen(readable) : strcspn(name, "."));
  snprintf(found->text, sizeof found->text, "%.*s%s%.60s+0x%zx%s", length < 160 ? length : 160,
           readable ? readable : name, length ? " (" : "", module, (size_t)search->offset,
           length ? ")" : "");
  free(readable);
  found->is_rondo |= starts_with(module, "librondo");
  found->runs_loop = starts_with(name, "rondo_run") || strcmp(name, "uv_run") == 0;
}

void symbol_find(symbol *found, const void *address) {
  uintptr_t at = (uintptr_t)address;
  *found =
      (symbol){.is_rondo = at >= (uintptr_t)library_code_start && at < (uintptr_t)library_code_end};
  module owner;
  if (!module_find(&owner, address)) {
    snprintf(found->text, sizeof found->text, "%p", address);
    return;
  }
  elf_file file = map_file(owner.path);
  search search = {.offset = at - owner.base};
  search_file(&search, &file);
  describe(found, &search, owner.is_program ? program_invocation_short_name : basename(owner.path));
  if (file.bytes) munmap((void *)file.bytes, file.size);
}
