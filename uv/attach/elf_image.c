#include "elf_image.h"

#include <stdalign.h>
#include <string.h>

#include "machine.h"

static bool within(uint64_t offset, uint64_t size, uint64_t limit) {
  return offset <= limit && size <= limit - offset;
}

const unsigned char *elf_bytes(const elf_image *image, uint64_t address, uint64_t size) {
  for (size_t i = 0; i < image->segment_count; i++) {
    const Elf64_Phdr *segment = &image->segments[i];
    uint64_t offset = address - segment->p_vaddr;
    if (segment->p_type != PT_LOAD || !within(offset, size, segment->p_filesz)) continue;
    if (!image->file) return (const unsigned char *)(image->base + address);
    if (!within(segment->p_offset, segment->p_filesz, image->file_size)) return NULL;
    return image->file + segment->p_offset + offset;
  }
  return NULL;
}

/* `count` is below 2^60 or so for every caller, so the product cannot wrap. */
#define ARRAY_AT(image, address, type, count)                                         \
  ((const type *)aligned(elf_bytes(image, address, (uint64_t)(count) * sizeof(type)), \
                         alignof(type)))

static const void *aligned(const void *pointer, size_t alignment) {
  return (uintptr_t)pointer % alignment == 0 ? pointer : NULL;
}

static const Elf64_Phdr *find_segment(const elf_image *image, uint32_t type) {
  for (size_t i = 0; i < image->segment_count; i++)
    if (image->segments[i].p_type == type) return &image->segments[i];
  return NULL;
}

/* 0 if there is no such entry. */
static uint64_t dynamic_value(const elf_image *image, int64_t tag) {
  const Elf64_Phdr *segment = find_segment(image, PT_DYNAMIC);
  if (!segment) return 0;
  size_t count = segment->p_filesz / sizeof(Elf64_Dyn);
  const Elf64_Dyn *entries = ARRAY_AT(image, segment->p_vaddr, Elf64_Dyn, count);
  for (size_t i = 0; entries && i < count && entries[i].d_tag != DT_NULL; i++)
    if (entries[i].d_tag == tag) return entries[i].d_un.d_val;
  return 0;
}

/* glibc adds the base to these entries, unless they are in read-only memory; musl never does. */
static uint64_t dynamic_address(const elf_image *image, int64_t tag) {
  uint64_t address = dynamic_value(image, tag);
  return address >= image->base ? address - image->base : address;
}

/* Gives the number of symbols, which the table does not state: it is where the last chain ends. */
static size_t read_gnu_hash(elf_image *image, uint64_t address) {
  enum { BUCKET_COUNT, FIRST_HASHED, FILTER_WORDS, FILTER_SHIFT, HEADER_WORDS };
  const uint32_t *header = ARRAY_AT(image, address, uint32_t, HEADER_WORDS);
  if (!header) return 0;
  uint32_t bucket_count = header[BUCKET_COUNT], first = header[FIRST_HASHED];
  address += HEADER_WORDS * sizeof(uint32_t) + header[FILTER_WORDS] * sizeof(uint64_t);
  const uint32_t *buckets = ARRAY_AT(image, address, uint32_t, bucket_count);
  if (!buckets) return 0;
  address += bucket_count * sizeof(uint32_t);

  uint64_t last = 0;
  for (uint32_t i = bucket_count; i > 0 && !last; i--) last = buckets[i - 1];
  if (!last || last < first) return 0;
  const uint32_t *hashes = NULL;
  do {
    hashes = ARRAY_AT(image, address, uint32_t, last - first + 1);
    if (!hashes) return 0;
  } while (!(hashes[last++ - first] & 1));

  image->buckets = buckets;
  image->bucket_count = bucket_count;
  image->hashes = hashes;
  image->first_hashed = first;
  return last;
}

static size_t count_symbols(elf_image *image) {
  uint64_t address = dynamic_address(image, DT_GNU_HASH);
  if (address) return read_gnu_hash(image, address);
  address = dynamic_address(image, DT_HASH);
  const uint32_t *header = address ? ARRAY_AT(image, address, uint32_t, 2) : NULL;
  return header ? header[1] : 0;
}

static void read_symbols(elf_image *image) {
  size_t count = count_symbols(image);
  size_t names_size = dynamic_value(image, DT_STRSZ);
  const Elf64_Sym *symbols = ARRAY_AT(image, dynamic_address(image, DT_SYMTAB), Elf64_Sym, count);
  const char *names = ARRAY_AT(image, dynamic_address(image, DT_STRTAB), char, names_size);
  if (!symbols || !names || names_size == 0) return;
  if (image->file && names[names_size - 1] != '\0') return;
  image->symbols = symbols;
  image->symbol_count = count;
  image->names = names;
  image->names_size = names_size;
}

elf_status elf_from_file(elf_image *image, const void *bytes, size_t size) {
  *image = (elf_image){.file = bytes, .file_size = size};
  const Elf64_Ehdr *header = bytes;
  if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0) return ELF_NOT_ELF;
  if (size < sizeof *header) return ELF_DAMAGED;
  if (is_for_other_machine(header)) return ELF_FOREIGN;
  if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phoff % alignof(Elf64_Phdr) != 0 ||
      !within(header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), size))
    return ELF_DAMAGED;

  const Elf64_Phdr *segments = (const Elf64_Phdr *)(image->file + header->e_phoff);
  for (size_t i = 0; i < header->e_phnum; i++)
    if (segments[i].p_filesz && !within(segments[i].p_offset, segments[i].p_filesz, size))
      return ELF_DAMAGED;
  image->segments = segments;
  image->segment_count = header->e_phnum;
  read_symbols(image);
  return ELF_OK;
}

void elf_from_memory(elf_image *image, uintptr_t base, const Elf64_Phdr *segments, size_t count) {
  *image = (elf_image){.base = base, .segments = segments, .segment_count = count};
  read_symbols(image);
}

const char *elf_interpreter(const elf_image *image) {
  const Elf64_Phdr *segment = find_segment(image, PT_INTERP);
  if (!segment) return NULL;
  const char *path = ARRAY_AT(image, segment->p_vaddr, char, segment->p_filesz);
  return path && memchr(path, '\0', segment->p_filesz) ? path : "";
}

static bool is_function_named(const elf_image *image, size_t index, const char *name) {
  const Elf64_Sym *symbol = &image->symbols[index];
  return elf_is_function(symbol) && strcmp(elf_name(image, symbol), name) == 0;
}

static const Elf64_Sym *search_by_hash(const elf_image *image, const char *name) {
  uint32_t hash = 5381;
  for (const char *at = name; *at; at++) hash = hash * 33 + (unsigned char)*at;
  size_t index = image->buckets[hash % image->bucket_count];
  for (; index && index >= image->first_hashed && index < image->symbol_count; index++) {
    uint32_t entry = image->hashes[index - image->first_hashed]; /* bit 0 ends the chain */
    if ((entry | 1) == (hash | 1) && is_function_named(image, index, name))
      return &image->symbols[index];
    if (entry & 1) break;
  }
  return NULL;
}

const Elf64_Sym *elf_function(const elf_image *image, const char *name) {
  if (image->bucket_count) return search_by_hash(image, name);
  for (size_t index = 0; index < image->symbol_count; index++)
    if (is_function_named(image, index, name)) return &image->symbols[index];
  return NULL;
}

bool elf_is_relocated(const elf_image *image, const Elf64_Sym *symbol) {
  static const int64_t tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  for (size_t table = 0; table < 2; table++) {
    size_t count = dynamic_value(image, tables[table][1]) / sizeof(Elf64_Rela);
    const Elf64_Rela *entries =
        ARRAY_AT(image, dynamic_address(image, tables[table][0]), Elf64_Rela, count);
    for (size_t i = 0; entries && i < count; i++)
      if (ELF64_R_SYM(entries[i].r_info) == (size_t)(symbol - image->symbols)) return true;
  }
  return false;
}
