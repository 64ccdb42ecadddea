/* ffi FUNCTION: takes libuv's functions from its own handle, as an FFI does. It gets a loop from
 * uv_default_loop or uv_loop_init, and runs a timer on it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

#define OWN(function) ((__typeof__(&(function)))dlsym(library, #function))

static void on_timer(uv_timer_t *timer) { puts(timer->loop->backend_fd < 0 ? "rondo" : "libuv"); }

int main(int argc, char **argv) {
  static uv_loop_t own_loop;
  static uv_timer_t timer;
  void *library = dlopen("libuv.so.1", RTLD_NOW);
  if (argc != 2 || !library) return 2;
  uv_loop_t *loop = strcmp(argv[1], "uv_default_loop") == 0 ? OWN(uv_default_loop)() : &own_loop;
  if (loop == &own_loop && OWN(uv_loop_init)(loop)) return 1;
  return OWN(uv_timer_init)(loop, &timer) || OWN(uv_timer_start)(&timer, on_timer, 1, 0) ||
         OWN(uv_run)(loop, UV_RUN_DEFAULT);
}
