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

static bool is_among(const char *word, const char *list) {
  size_t length = strlen(word);
  for (const char *at = list; length && (at = strstr(at, word)); at++)
    if (at > list && at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

static bool is_package_manager(const char *script) {
  return is_among(basename(script),
                  " npm npx npm-cli.js npx-cli.js yarn yarn.js pnpm pnpm.cjs corepack ");
}

/* Node's options whose value may be the next word. That of one which is missing here is taken for
 * the script, and the process is then explored as a program. */
static bool takes_value(const char *option) {
  return is_among(
      option,
      " -r --require --import --loader --experimental-loader -C --conditions --env-file "
      "--env-file-if-exists --disable-warning --input-type --title --unhandled-rejections "
      "--dns-result-order --watch-path --test-reporter --test-reporter-destination "
      "--test-name-pattern --test-skip-pattern --test-concurrency --test-timeout --test-shard "
      "--test-isolation --experimental-test-isolation --test-global-setup "
      "--test-coverage-include --test-coverage-exclude ");
}

/* Node's test runner starts a process for each file, unless it is told not to. What follows the
 * script is the program's own. */
static bool only_launches(void) {
  FILE *words = fopen("/proc/self/cmdline", "re");
  bool runs_tests = false, isolates = true, manages = false;
  bool is_value = true; /* as good as one is the name of Node itself */
  char *word = NULL;
  size_t size = 0;
  for (bool chose_isolation = false; words && getdelim(&word, &size, 0, words) > 0;) {
    if (!is_value && (word[0] != '-' || strcmp(word, "--") == 0)) {
      manages = is_package_manager(word);
      break;
    }
    runs_tests |= !is_value && strcmp(word, "--test") == 0;
    isolates &= !strstr(word, "test-isolation=none") && !(chose_isolation && !strcmp(word, "none"));
    chose_isolation = strstr(word, "test-isolation");
    is_value = !is_value && takes_value(word);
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
