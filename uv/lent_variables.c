/* Takes out the variables that src/schedule/lent_variables.c has added to a child's environment. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <rondo/private/tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Without one, env prints the variables. */
static bool has_operand(void) {
  FILE *words = fopen("/proc/self/cmdline", "re");
  bool found = false;
  for (int before = 1, next; words && !found && (next = getc(words)) != EOF; before = next)
    found = !before && next != '-';
  if (words) fclose(words);
  return found;
}

/* They stay for the program that this one starts, and for Node until its agent has them. */
static bool passes_them_on(void) {
  static const char *const starters[] = {"sh", "bash", "dash", "zsh", "nice", "nohup", "timeout"};
  char path[PATH_MAX];
  const char *name = realpath("/proc/self/exe", path) ? basename(path) : "";
  if (strcmp(name, "busybox") == 0) name = program_invocation_short_name;
  for (size_t i = 0; i < sizeof starters / sizeof starters[0]; i++)
    if (strcmp(name, starters[i]) == 0) return true;
  if (strcmp(name, "env") == 0) return has_operand();
  bool is_node = dlsym(RTLD_DEFAULT, "node_module_register");
  dlerror();
  return is_node;
}

__attribute__((constructor)) static void return_lent_variables(void) {
  const char *libraries = secure_getenv(RONDO_LENT_VARIABLE);
  int saved = errno;
  if (libraries && !passes_them_on()) {
    if (*libraries)
      setenv("LD_PRELOAD", libraries, 1);
    else
      unsetenv("LD_PRELOAD");
    unsetenv(RONDO_WORLD_VARIABLE);
    unsetenv("RONDO_AGENT");
    unsetenv("RONDO_AGENT_OPTION");
    unsetenv(RONDO_LENT_VARIABLE);
  }
  errno = saved;
}
