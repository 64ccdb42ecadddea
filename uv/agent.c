/* Many a script sets NODE_OPTIONS for the Node that it starts, which would then lose the agent. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Before Node reads its options, and before there is another thread to read the environment. */
__attribute__((constructor)) static void restore_agent(void) {
  const char *option = secure_getenv("RONDO_AGENT_OPTION"), *old = getenv("NODE_OPTIONS");
  if (!option || !getenv("RONDO_AGENT") || (old && strstr(old, option))) return;
  char *options = NULL;
  if (!dlsym(RTLD_DEFAULT, "node_module_register")) {
    dlerror();
  } else if (asprintf(&options, "%s %s", option, old ? old : "") >= 0) {
    setenv("NODE_OPTIONS", options, 1);
    free(options);
  }
}
