/* libuv's interface as of 1.53: Debian's header, which is 1.44, and what was added since. */
#ifndef UV_LAYER_ABI_H
#define UV_LAYER_ABI_H

#include <uv.h>

#include "attach/functions.h"

#if UV_VERSION_HEX < 0x012d00
typedef struct uv_metrics_s {
  uint64_t loop_count;
  uint64_t events;
  uint64_t events_waiting;
  uint64_t *reserved[13];
} uv_metrics_t;
UV_EXTERN int uv_metrics_info(uv_loop_t *loop, uv_metrics_t *metrics);
#endif

#if UV_VERSION_HEX < 0x012e00
enum { UV_PIPE_NO_TRUNCATE = 1 };
UV_EXTERN int uv_pipe_bind2(uv_pipe_t *handle, const char *name, size_t length, unsigned flags);
UV_EXTERN int uv_pipe_connect2(uv_connect_t *request, uv_pipe_t *handle, const char *name,
                               size_t length, unsigned flags, uv_connect_cb callback);
#endif

#if UV_VERSION_HEX < 0x013100
enum { UV_LOOP_USE_IO_URING_SQPOLL = 2, UV_TCP_REUSEPORT = 2, UV_UDP_REUSEPORT = 64 };
#endif

#if UV_VERSION_HEX < 0x013200
UV_EXTERN int uv_udp_try_send2(uv_udp_t *handle, unsigned count, uv_buf_t *buffers[],
                               unsigned buffer_counts[], struct sockaddr *addresses[],
                               unsigned flags);
#endif

#if UV_VERSION_HEX < 0x013400
UV_EXTERN int uv_tcp_keepalive_ex(uv_tcp_t *handle, int on, unsigned idle, unsigned interval,
                                  unsigned probes);
UV_EXTERN int uv_udp_open_ex(uv_udp_t *handle, uv_os_sock_t socket, unsigned flags);
#endif

#if UV_VERSION_HEX < 0x013500
UV_EXTERN size_t uv_write_nwritten(const uv_write_t *request);
#endif

/* The symbol uv_run is a jump in entry.c, and the layer's function is uv_run.layer. */
#ifdef BUILDING_LAYER
#define LAYER_SUFFIX ".layer"
#define RENAME(name) extern __typeof__(uv_##name) uv_##name __asm__("uv_" #name LAYER_SUFFIX);
LAYER_FUNCTIONS(RENAME)
#endif

#endif
