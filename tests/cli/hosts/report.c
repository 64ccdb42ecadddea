#include "report.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

static void on_timer(uv_timer_t *timer) {
  Dl_info caller = {0};
  dladdr(__builtin_return_address(0), &caller);
  puts(caller.dli_fname && strstr(caller.dli_fname, "librondo-uv") ? "rondo" : "libuv");
  fflush(stdout);
  uv_close((uv_handle_t *)timer, NULL);
}

void report_start(void) {
  static uv_timer_t timer;
  uv_timer_init(uv_default_loop(), &timer);
  uv_timer_start(&timer, on_timer, 1, 0);
}

int report_run(void) {
  report_start();
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT) || uv_loop_close(uv_default_loop());
}

static int frees;

static void counting_free(void *memory) {
  frees += memory != NULL;
  free(memory);
}

int report_allocator(void) {
  if (uv_replace_allocator(NULL, realloc, calloc, free) != UV_EINVAL) return 1;
  for (int round = 0; round < 2; round++) {
    if (uv_replace_allocator(malloc, realloc, calloc, round ? free : counting_free) != 0) return 1;
    uv_env_item_t *items = NULL;
    int count = 0;
    frees = 0;
    if (uv_os_environ(&items, &count) != 0) return 1;
    uv_os_free_environ(items, count);
    int by_helper = frees;
    uv_loop_delete(uv_loop_new());
    printf("helper %s, loop %s\n", by_helper ? "yes" : "no", frees > by_helper ? "yes" : "no");
  }
  return 0;
}
