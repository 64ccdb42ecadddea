#include "redirect.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#ifndef __x86_64__
#error "The libuv layer is for x86-64. Configure with -DRONDO_TOOLS=OFF to build only the library."
#endif

enum { PAGE = 4096 };

/* The code stays executable throughout. Another thread may be running it, and a policy that forbids
 * writable code may also forbid making it executable again. */
static int set_writable(uintptr_t first, uintptr_t last, bool writable) {
  uintptr_t start = first - first % PAGE;
  int protection = PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0);
  return mprotect((void *)start, last + JUMP_SIZE - start, protection) ? -errno : 0;
}

static void write_jump(unsigned char *code, uint64_t target) {
  static const unsigned char jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
  memcpy(code, jump_through_next_word, sizeof jump_through_next_word);
  memcpy(code + sizeof jump_through_next_word, &target, sizeof target);
}

int redirect_all(const survey *plan, const elf_image *host, const elf_image *layer) {
  uintptr_t first = host->base + plan->jumps[0].from;
  uintptr_t last = host->base + plan->jumps[plan->jump_count - 1].from;
  int error = set_writable(first, last, true);
  if (error) return error;
  for (size_t i = 0; i < plan->jump_count; i++)
    write_jump((unsigned char *)(host->base + plan->jumps[i].from),
               layer->base + plan->jumps[i].to);
  set_writable(first, last, false);
  return 0;
}

int redirect_exchange(uintptr_t function, unsigned char bytes[JUMP_SIZE]) {
  int error = set_writable(function, function, true);
  if (error) return error;
  unsigned char present[JUMP_SIZE];
  memcpy(present, (void *)function, JUMP_SIZE);
  memcpy((void *)function, bytes, JUMP_SIZE);
  memcpy(bytes, present, JUMP_SIZE);
  set_writable(function, function, false);
  return 0;
}
