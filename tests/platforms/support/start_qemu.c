/* The interpreter that `emulate` registers. The kernel gives it a program's path, and then its own
 * arguments. It is linked statically, and hands LD_PRELOAD to the emulated program alone: qemu's
 * own dynamic linker would complain of libraries for another processor. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  char *words[argc + 8], **next = words, *preload = NULL;
  *next++ = QEMU;
  *next++ = "-L";
  *next++ = SYSROOT;
  *next++ = "-0";
  *next++ = argv[2];
  if (getenv("LD_PRELOAD") && asprintf(&preload, "LD_PRELOAD=%s", getenv("LD_PRELOAD")) > 0) {
    unsetenv("LD_PRELOAD");
    *next++ = "-E";
    *next++ = preload;
  }
  *next++ = argv[1];
  memcpy(next, argv + 3, (size_t)(argc - 2) * sizeof *argv);
  execv(QEMU, words);
  perror(QEMU);
  return 126;
}
