#include "role.h"

#include <dlfcn.h>
#include <rondo/private/tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_node_in_world(void) {
  return rondo_in_world() && dlsym(RTLD_DEFAULT, "node_module_register");
}

unsigned role_flags(void) { return is_node_in_world() ? RONDO_LOOP_AUXILIARY : 0; }

static bool is_package_manager(const char *script) {
  static const char *const names[] = {"npm",     "npx",  "npm-cli.js", "npx-cli.js", "yarn",
                                      "yarn.js", "pnpm", "pnpm.cjs",   "corepack"};
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
    if (strcmp(basename(script), names[i]) == 0) return true;
  return false;
}

/* Node's test runner starts a process for each file, unless it is told not to. */
static bool only_launches(void) {
  FILE *words = fopen("/proc/self/cmdline", "re");
  bool runs_tests = false, isolates = true, manages = false, has_script = false;
  char *word = NULL;
  size_t size = 0;
  for (int i = 0; words && getdelim(&word, &size, 0, words) > 0; i++) {
    runs_tests |= !has_script && strcmp(word, "--test") == 0;
    isolates &= !strstr(word, "test-isolation") || strstr(word, "=process");
    manages |= i == 1 && is_package_manager(word);
    has_script |= i == 1 && word[0] != '-';
  }
  free(word);
  if (words) fclose(words);
  return manages || (runs_tests && isolates);
}

void role_assign(rondo_loop *loop) {
  if (!is_node_in_world()) return;
  bool launches = gettid() == getpid() && only_launches();
  rondo_schedule_set_role(loop, launches ? RONDO_ROLE_LAUNCHER : RONDO_ROLE_PROGRAM);
}
