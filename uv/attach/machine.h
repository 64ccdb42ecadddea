/* The processor and the C library that this build is for. Each processor has one file, which gives:
 *
 *   MACHINE, MACHINE_NAME      its e_machine, and its name in messages
 *   GLIBC_LINKER, MUSL_LINKER  where each C library keeps its dynamic linker
 *   JUMP_THROUGH               assembly that jumps to the address which is stored at `slot`
 *   enter_kernel               a system call with six arguments, giving a negative errno
 *   JUMP_SIZE, write_jump      a jump that reaches any address
 *   room_for_jump              how many bytes a jump takes at a function's start, or 0 if none fits
 *   write_branch, BRANCH_REACH where that is less than JUMP_SIZE: a branch to a jump nearby
 *   code_protection            mprotect's flags for a host's code
 *   has_call                   whether some code calls a given address
 */
#ifndef UV_ATTACH_MACHINE_H
#define UV_ATTACH_MACHINE_H

#include <string.h>

#if defined(__x86_64__)
#include "x86_64.h"
#elif defined(__aarch64__)
#include "aarch64.h"
#else
#error "The libuv layer is for x86-64 and arm64. With -DRONDO_TOOLS=OFF, only the library is built."
#endif

#ifdef __GLIBC__
#define OWN_LINKER GLIBC_LINKER
#define OTHER_LIBC_OBSTACLE "it uses the musl C library; use rondo's build for musl"
#else
#define OWN_LINKER MUSL_LINKER
#define OTHER_LIBC_OBSTACLE "it does not use the musl C library; use rondo's build for glibc"
#endif

static inline bool is_for_other_machine(const Elf64_Ehdr *header) {
  return header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != MACHINE;
}

/* Whether this dynamic linker, if there is one, is the other C library's. */
static inline bool is_other_linker(const char *linker) {
  return linker && !strstr(linker, "ld-musl") != !strstr(OWN_LINKER, "ld-musl");
}

#endif
