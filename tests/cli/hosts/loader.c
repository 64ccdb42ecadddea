/* loader LIBRARY FUNCTION: loads a library late and privately, as Python loads uvloop, and calls a
 * function of it, with enough memory for a loop as the argument. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  static long loop[512];
  void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
  void *function = library ? dlsym(library, argv[2]) : NULL;
  if (function) return ((int (*)(void *))function)(loop);
  fprintf(stderr, "%s\n", dlerror());
  return 1;
}
