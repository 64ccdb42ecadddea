/* The machine code that attaching reads and writes, for x86-64. */
#ifndef UV_ATTACH_X86_64_H
#define UV_ATTACH_X86_64_H

#include <string.h>

#include "elf_image.h"

#ifndef __x86_64__
#error "The libuv layer is for x86-64. Configure with -DRONDO_TOOLS=OFF to build only the library."
#endif

enum { JUMP_SIZE = 14 };

/* Assembly that jumps to the address which is stored at `slot`. */
#define JUMP_THROUGH(slot) "endbr64; jmp *" slot "(%rip)"

static inline void write_jump(unsigned char *code, uint64_t target) {
  static const unsigned char jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
  memcpy(code, jump_through_next_word, sizeof jump_through_next_word);
  memcpy(code + sizeof jump_through_next_word, &target, sizeof target);
}

/* The length of the instruction at `code` if it is one that assemblers and linkers pad with. */
static inline size_t padding_length(const unsigned char *code, size_t available) {
  if (code[0] == 0xcc) return 1;
  size_t prefixes = 0;
  while (prefixes < available && (code[prefixes] == 0x66 || code[prefixes] == 0x2e)) prefixes++;
  if (prefixes < available && code[prefixes] == 0x90) return prefixes + 1;
  if (prefixes + 3 > available || code[prefixes] != 0x0f || code[prefixes + 1] != 0x1f) return 0;
  unsigned operand = code[prefixes + 2];
  size_t index = (operand & 7) == 4, displacement = operand & 0x80 ? 4 : operand >> 6;
  return prefixes + 3 + index + displacement;
}

/* Many functions are shorter than the jump, and have room only in the padding after them. */
static inline bool has_room(const elf_image *host, const Elf64_Sym *function) {
  enum { WINDOW = JUMP_SIZE + 15 }; /* the longest instruction may start in the jump's last byte */
  if (function->st_size >= JUMP_SIZE) return elf_bytes(host, function->st_value, JUMP_SIZE);
  const unsigned char *code = elf_bytes(host, function->st_value, WINDOW);
  if (!code) return false;
  for (size_t at = function->st_size, length = 0; at < JUMP_SIZE; at += length)
    if (!(length = padding_length(code + at, WINDOW - at))) return false;
  return true;
}

/* Whether `size` bytes of code call the address that lies `distance` bytes after their start. */
static inline bool has_call(const unsigned char *code, size_t size, int64_t distance) {
  for (size_t end = 5; end <= size; end++) {
    int32_t offset = 0;
    memcpy(&offset, code + end - 4, sizeof offset);
    if (code[end - 5] == 0xe8 && (int64_t)end + offset == distance) return true;
  }
  return false;
}

#endif
