/* What machine.h describes, for x86-64. */
#ifndef UV_ATTACH_X86_64_H
#define UV_ATTACH_X86_64_H

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#include "elf_image.h"

#define MACHINE EM_X86_64
#define MACHINE_NAME "x86-64"
#define GLIBC_LINKER "/lib64/ld-linux-x86-64.so.2"
#define MUSL_LINKER "/lib/ld-musl-x86_64.so.1"

#define JUMP_THROUGH(slot) "endbr64; jmp *" slot "(%rip)"

/* The loads come first, since a sanitizer adds calls to them, which would change the registers. */
static inline long enter_kernel(long number, const long *args) {
  long a = args[0], b = args[1], c = args[2], d = args[3], e = args[4], f = args[5];
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

enum { JUMP_SIZE = 14, BRANCH_REACH = 0 };

static inline void write_jump(unsigned char *code, uint64_t target) {
  static const unsigned char jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
  memcpy(code, jump_through_next_word, sizeof jump_through_next_word);
  memcpy(code + sizeof jump_through_next_word, &target, sizeof target);
}

/* Compilers for x86-64 align functions to 16 bytes, so none needs a branch. */
static inline void write_branch(unsigned char *code, size_t size, int64_t distance) {
  (void)code, (void)size, (void)distance;
  assert(false);
}

static inline int code_protection(const elf_image *host) {
  (void)host;
  return PROT_READ | PROT_EXEC;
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
static inline size_t room_for_jump(const elf_image *host, const Elf64_Sym *function) {
  enum { WINDOW = JUMP_SIZE + 15 }; /* the longest instruction may start in the jump's last byte */
  size_t needed = function->st_size >= JUMP_SIZE ? JUMP_SIZE : WINDOW;
  const unsigned char *code = elf_bytes(host, function->st_value, needed);
  if (!code) return 0;
  for (size_t at = function->st_size, length = 0; at < JUMP_SIZE; at += length)
    if (!(length = padding_length(code + at, WINDOW - at))) return 0;
  return JUMP_SIZE;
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
