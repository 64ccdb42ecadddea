/* The functions of libuv 1.44 to 1.53: those that the layer replaces, and the helpers that the host
 * keeps. A libuv with any other function is not attached. */
#ifndef UV_ATTACH_FUNCTIONS_H
#define UV_ATTACH_FUNCTIONS_H

#include <stdbool.h>

/* The replaced functions, without their "uv_" and sorted as strcmp sorts. */
/* clang-format off */
#define LAYER_FUNCTIONS(X) \
  X(accept) X(async_init) X(async_send) X(backend_fd) X(backend_timeout) X(cancel) X(check_init) \
  X(check_start) X(check_stop) X(close) X(default_loop) X(fileno) X(fs_access) X(fs_chmod) \
  X(fs_chown) X(fs_close) X(fs_closedir) X(fs_copyfile) X(fs_event_getpath) X(fs_event_init) \
  X(fs_event_start) X(fs_event_stop) X(fs_fchmod) X(fs_fchown) X(fs_fdatasync) X(fs_fstat) \
  X(fs_fsync) X(fs_ftruncate) X(fs_futime) X(fs_lchown) X(fs_link) X(fs_lstat) X(fs_lutime) \
  X(fs_mkdir) X(fs_mkdtemp) X(fs_mkstemp) X(fs_open) X(fs_opendir) X(fs_poll_getpath) \
  X(fs_poll_init) X(fs_poll_start) X(fs_poll_stop) X(fs_read) X(fs_readdir) X(fs_readlink) \
  X(fs_realpath) X(fs_rename) X(fs_req_cleanup) X(fs_rmdir) X(fs_scandir) X(fs_scandir_next) \
  X(fs_sendfile) X(fs_stat) X(fs_statfs) X(fs_symlink) X(fs_unlink) X(fs_utime) X(fs_write) \
  X(getaddrinfo) X(getnameinfo) X(has_ref) X(hrtime) X(idle_init) X(idle_start) X(idle_stop) \
  X(is_active) X(is_closing) X(is_readable) X(is_writable) X(kill) X(library_shutdown) X(listen) \
  X(loop_alive) X(loop_close) X(loop_configure) X(loop_delete) X(loop_fork) X(loop_init) \
  X(loop_new) X(metrics_idle_time) X(metrics_info) X(now) X(pipe_bind) X(pipe_bind2) X(pipe_chmod) \
  X(pipe_connect) X(pipe_connect2) X(pipe_getpeername) X(pipe_getsockname) X(pipe_init) \
  X(pipe_open) X(pipe_pending_count) X(pipe_pending_type) X(poll_init) X(poll_init_socket) \
  X(poll_start) X(poll_stop) X(prepare_init) X(prepare_start) X(prepare_stop) \
  X(print_active_handles) X(print_all_handles) X(process_kill) X(queue_work) X(random) \
  X(read_start) X(read_stop) X(recv_buffer_size) X(ref) X(replace_allocator) X(run) \
  X(send_buffer_size) X(shutdown) X(signal_init) X(signal_start) X(signal_start_oneshot) \
  X(signal_stop) X(spawn) X(stop) X(stream_set_blocking) X(tcp_bind) X(tcp_close_reset) \
  X(tcp_connect) X(tcp_getpeername) X(tcp_getsockname) X(tcp_init) X(tcp_init_ex) X(tcp_keepalive) \
  X(tcp_keepalive_ex) X(tcp_nodelay) X(tcp_open) X(tcp_simultaneous_accepts) X(timer_again) \
  X(timer_get_due_in) X(timer_get_repeat) X(timer_init) X(timer_set_repeat) X(timer_start) \
  X(timer_stop) X(try_write) X(try_write2) X(tty_get_winsize) X(tty_init) X(tty_reset_mode) \
  X(tty_set_mode) X(udp_bind) X(udp_connect) X(udp_getpeername) X(udp_getsockname) X(udp_init) \
  X(udp_init_ex) X(udp_open) X(udp_open_ex) X(udp_recv_start) X(udp_recv_stop) X(udp_send) \
  X(udp_set_broadcast) X(udp_set_membership) X(udp_set_multicast_interface) \
  X(udp_set_multicast_loop) X(udp_set_multicast_ttl) X(udp_set_source_membership) X(udp_set_ttl) \
  X(udp_try_send) X(udp_try_send2) X(udp_using_recvmmsg) X(unref) X(update_time) X(walk) X(write) \
  X(write2) X(write_nwritten)
/* clang-format on */

#define LAYER_INDEX(name) INDEX_OF_uv_##name,
enum { LAYER_FUNCTIONS(LAYER_INDEX) LAYER_FUNCTION_COUNT };

extern const char layer_names[LAYER_FUNCTION_COUNT][32];

/* Its index in layer_names, or -1. */
int layer_index(const char *name);

/* `name` starts with "uv_". */
bool is_host_helper(const char *name);

#endif
