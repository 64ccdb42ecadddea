#include "uv_fixture.h"

#include <dlfcn.h>
#include <stdlib.h>

bool on_rondo(void) { return dlsym(RTLD_DEFAULT, "rondo_version") != NULL; }

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

void close_all_handles(uv_loop_t *loop) {
  uv_walk(loop, close_handle, NULL);
  uv_run(loop, UV_RUN_DEFAULT);
}

int uv_fixture_setup(void **state) {
  log_clear();
  *state = calloc(1, sizeof(uv_loop_t));
  assert_ok(uv_loop_init(*state));
  return 0;
}

int uv_fixture_teardown(void **state) {
  close_all_handles(*state);
  assert_ok(uv_loop_close(*state));
  free(*state);
  return 0;
}
