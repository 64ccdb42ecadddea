/* A program with libuv 1.53, which cancels writes: one that has ended, one that is under way and
 * the last in the queue. It prints each result, and then what followed in the pipe. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

/* Only its name counts. */
__attribute__((weak)) size_t uv_write_nwritten(const uv_write_t *request) {
  exit(printf("not attached %p\n", (void *)request));
}

static void on_written(uv_write_t *request, int status) {
  printf("%s %s %zu\n", (char *)request->data, status ? uv_err_name(status) : "ok",
         uv_write_nwritten(request));
}

int main(void) {
  static char bytes[1 << 20], names[][5] = {"done", "long", "kept", "last", "next"};
  uv_write_t writes[5];
  uv_pipe_t pipe;
  int ends[2];
  if (pipe2(ends, O_NONBLOCK) || fcntl(ends[0], F_SETPIPE_SZ, 65536) != 65536) return 1;
  uv_pipe_init(uv_default_loop(), &pipe, 0);
  uv_pipe_open(&pipe, ends[1]);
  for (int i = 0; i < 5; i++) {
    if (i == 1 && read(ends[0], bytes, 4) != 4) return 1;
    if (i == 4 && uv_cancel((uv_req_t *)&writes[3])) return 1;
    uv_buf_t buffer = i == 1 ? uv_buf_init(bytes, sizeof bytes) : uv_buf_init(names[i], 4);
    writes[i].data = names[i];
    if (uv_write(&writes[i], (uv_stream_t *)&pipe, &buffer, 1, on_written)) return 1;
  }
  if (uv_cancel((uv_req_t *)&writes[0]) || uv_cancel((uv_req_t *)&writes[1])) return 1;
  if (uv_cancel((uv_req_t *)&writes[1]) || read(ends[0], bytes, sizeof bytes) != 65536) return 1;
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  printf("%.*s\n", (int)read(ends[0], bytes, sizeof bytes), bytes);
  uv_close((uv_handle_t *)&pipe, NULL);
  return pipe.write_queue_size || uv_cancel((uv_req_t *)&writes[2]) != UV_EBUSY;
}
