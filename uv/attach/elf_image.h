/* Reads an ELF program or library, either as a file's bytes or as the dynamic linker loaded it. A
 * file may hold anything, so every read is checked against its bounds. Nothing is allocated. */
#ifndef UV_ATTACH_ELF_IMAGE_H
#define UV_ATTACH_ELF_IMAGE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct elf_image {
  const unsigned char *file; /* NULL if the image is loaded */
  size_t file_size;
  uintptr_t base; /* what the dynamic linker added to its addresses */
  const Elf64_Phdr *segments;
  size_t segment_count;

  /* The dynamic symbols. An image without a usable table has none. */
  const Elf64_Sym *symbols;
  size_t symbol_count;
  const char *names;
  size_t names_size;

  /* Their GNU hash table, if bucket_count is not 0. */
  const uint32_t *buckets;
  uint32_t bucket_count;
  const uint32_t *hashes; /* of the symbols from first_hashed on */
  uint32_t first_hashed;
} elf_image;

typedef enum elf_status {
  ELF_OK,
  ELF_NOT_ELF,
  ELF_FOREIGN, /* for another processor */
  ELF_DAMAGED,
} elf_status;

/* `bytes` must be aligned as malloc aligns, and outlive the image. */
elf_status elf_from_file(elf_image *image, const void *bytes, size_t size);

/* From what dl_iterate_phdr gives. */
void elf_from_memory(elf_image *image, uintptr_t base, const Elf64_Phdr *segments, size_t count);

/* The `size` bytes at one of the image's own addresses, or NULL if it does not hold them all. */
const unsigned char *elf_bytes(const elf_image *image, uint64_t address, uint64_t size);

/* The dynamic linker that the program asks for, or NULL if it is linked statically. */
const char *elf_interpreter(const elf_image *image);

static inline bool elf_is_function(const Elf64_Sym *symbol) {
  return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

/* "" if the name lies outside the table. */
static inline const char *elf_name(const elf_image *image, const Elf64_Sym *symbol) {
  return symbol->st_name < image->names_size ? image->names + symbol->st_name : "";
}

/* The function that the image exports under this name, or NULL. */
const Elf64_Sym *elf_function(const elf_image *image, const char *name);

/* Whether the image reaches one of its symbols through the dynamic linker. */
bool elf_is_relocated(const elf_image *image, const Elf64_Sym *symbol);

#endif
