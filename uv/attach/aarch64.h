/* What machine.h describes, for arm64.
 *
 * Functions are not padded here, and may be a single instruction. A short one gets a branch, which
 * reaches 128 MiB, to a jump that the survey has placed in the body of a long one.
 *
 * With branch target identification (BTI), an indirect call must land on `bti c`, or on the
 * instruction that signs the return address. So whatever is written begins with `bti c`, which
 * other processors ignore. The signing is overwritten, and the layer's function gets the return
 * address as the caller left it. Jumps go through x16, which a call may change, and which `bti c`
 * accepts. */
#ifndef UV_ATTACH_AARCH64_H
#define UV_ATTACH_AARCH64_H

#include <assert.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "elf_image.h"

#define MACHINE EM_AARCH64
#define MACHINE_NAME "arm64"
#define GLIBC_LINKER "/lib/ld-linux-aarch64.so.1"
#define MUSL_LINKER "/lib/ld-musl-aarch64.so.1"

#define JUMP_THROUGH(slot) "bti c; adrp x16, " slot "; ldr x16, [x16, :lo12:" slot "]; br x16"

/* The loads come first, since a sanitizer adds calls to them, which would change the registers. */
static inline long enter_kernel(long number, const long *args) {
  long a = args[0], b = args[1], c = args[2], d = args[3], e = args[4], f = args[5];
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
}

enum { INSTRUCTION_SIZE = 4, JUMP_SIZE = 20, BRANCH_REACH = (128 << 20) - JUMP_SIZE };

#define BTI_C 0xd503245fU
#define LOAD_X16_FROM_AFTER_NEXT 0x58000050U
#define BR_X16 0xd61f0200U
#define BRANCH 0x14000000U
#define BRANCH_AND_LINK 0x94000000U

static inline uint32_t encode_branch(uint32_t operation, int64_t distance) {
  return operation | ((uint32_t)(distance / INSTRUCTION_SIZE) & 0x03ffffff);
}

static inline void write_jump(unsigned char *code, uint64_t target) {
  static const uint32_t jump[] = {BTI_C, LOAD_X16_FROM_AFTER_NEXT, BR_X16};
  memcpy(code, jump, sizeof jump);
  memcpy(code + sizeof jump, &target, sizeof target);
}

/* A function of one instruction had no `bti c`, and needs none. */
static inline void write_branch(unsigned char *code, size_t size, int64_t distance) {
  assert(distance >= -BRANCH_REACH && distance <= BRANCH_REACH);
  size_t last = size - INSTRUCTION_SIZE;
  uint32_t landing = BTI_C, branch = encode_branch(BRANCH, distance - (int64_t)last);
  memcpy(code, &landing, sizeof landing);
  memcpy(code + last, &branch, sizeof branch);
}

static inline size_t room_for_jump(const elf_image *host, const Elf64_Sym *function) {
  uint64_t size = function->st_size;
  if (size < INSTRUCTION_SIZE || !elf_bytes(host, function->st_value, size)) return 0;
  if (size >= JUMP_SIZE) return JUMP_SIZE;
  return size >= 2 * INSTRUCTION_SIZE ? 2 * INSTRUCTION_SIZE : INSTRUCTION_SIZE;
}

/* A host that asks for BTI keeps it. Linkers sort a file's properties, and this is arm64's first.
 */
static inline int code_protection(const elf_image *host) {
  struct {
    Elf64_Nhdr note;
    char owner[4];
    uint32_t type, size, features;
  } property = {0};
  for (const Elf64_Phdr *each = host->segments; each < host->segments + host->segment_count; each++)
    if (each->p_type == PT_GNU_PROPERTY && elf_bytes(host, each->p_vaddr, sizeof property))
      memcpy(&property, elf_bytes(host, each->p_vaddr, sizeof property), sizeof property);
  bool guarded = property.type == GNU_PROPERTY_AARCH64_FEATURE_1_AND &&
                 (property.features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI) &&
                 (getauxval(AT_HWCAP2) & HWCAP2_BTI);
  return PROT_READ | PROT_EXEC | (guarded ? PROT_BTI : 0);
}

/* Whether `size` bytes of code call the address that lies `distance` bytes after their start. */
static inline bool has_call(const unsigned char *code, size_t size, int64_t distance) {
  for (size_t at = 0; at + INSTRUCTION_SIZE <= size; at += INSTRUCTION_SIZE) {
    uint32_t call = encode_branch(BRANCH_AND_LINK, distance - (int64_t)at);
    if (memcmp(code + at, &call, sizeof call) == 0) return true;
  }
  return false;
}

#endif
