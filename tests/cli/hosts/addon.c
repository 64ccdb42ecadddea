/* A Node addon. The default loop is the one that runs Node's main thread. */
#include "report.h"

void *napi_register_module_v1(void *env, void *exports) {
  (void)env;
  report_start();
  return exports;
}
