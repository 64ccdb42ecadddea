/* What the layer exports under libuv's names: for each function, a jump through a table.
 *
 * The dynamic linker binds callers to these before anyone can know whether the layer suits their
 * libuv. If it does not, host.c points the table at that libuv. The table is data, so this works
 * where code may not be written, and for callers that have kept a function's address. */
#include "abi.h"
#include "attach/machine.h"
#include "host.h"

#define TARGET(name) (void (*)(void)) uv_##name,
__attribute__((used)) void (*layer_targets[])(void) = {LAYER_FUNCTIONS(TARGET)};

/* clang-format off */
#define ENTRY(name)                                        \
  ".hidden uv_" #name LAYER_SUFFIX "\n"                    \
  ".globl uv_" #name "\n"                                  \
  ".type uv_" #name ", %function\n"                        \
  ".balign 16\n"                                           \
  "uv_" #name ": " JUMP_THROUGH("layer_targets + .Lslot") "\n" \
  ".size uv_" #name ", . - uv_" #name "\n"                 \
  ".set .Lslot, .Lslot + 8\n"
/* clang-format on */

__asm__(".pushsection .text\n.set .Lslot, 0\n" LAYER_FUNCTIONS(ENTRY) ".popsection");
