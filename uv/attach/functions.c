#include "functions.h"

#include <stdlib.h>
#include <string.h>

#define NAME(name) "uv_" #name,
const char layer_names[LAYER_FUNCTION_COUNT][32] = {LAYER_FUNCTIONS(NAME)};

static int by_name(const void *left, const void *right) { return strcmp(left, right); }

int layer_index(const char *name) {
  const char(*found)[32] = bsearch(name, layer_names, LAYER_FUNCTION_COUNT, sizeof *found, by_name);
  return found ? (int)(found - layer_names) : -1;
}

/* One string, not an array of pointers, which would need relocating at every start. Each name lacks
 * its "uv_", and has a space on both sides. */
static const char helpers[] =
    " "
    /* These know nothing of loops, handles or requests, and call nothing that does. */
    "available_parallelism barrier_destroy barrier_init barrier_wait buf_init chdir clock_gettime "
    "cond_broadcast cond_destroy cond_init cond_signal cond_timedwait cond_wait cpu_info "
    "cpumask_size cwd disable_stdio_inheritance dlclose dlerror dlopen dlsym err_name err_name_r "
    "exepath free_cpu_info free_interface_addresses freeaddrinfo get_available_memory "
    "get_constrained_memory get_free_memory get_osfhandle get_process_title get_total_memory "
    "getrusage getrusage_thread gettimeofday guess_handle handle_size handle_type_name "
    "if_indextoiid if_indextoname inet_ntop inet_pton interface_addresses ip4_addr ip4_name "
    "ip6_addr ip6_name ip_name key_create key_delete key_get key_set loadavg loop_size "
    "mutex_destroy mutex_init mutex_init_recursive mutex_lock mutex_trylock mutex_unlock once "
    "open_osfhandle os_environ os_free_environ os_free_group os_free_passwd os_get_group "
    "os_get_passwd os_get_passwd2 os_getenv os_gethostname os_getpid os_getppid os_getpriority "
    "os_homedir os_setenv os_setpriority os_tmpdir os_uname os_unsetenv pipe "
    "pipe_pending_instances req_size "
    "req_type_name resident_set_memory rwlock_destroy rwlock_init rwlock_rdlock rwlock_rdunlock "
    "rwlock_tryrdlock rwlock_trywrlock rwlock_wrlock rwlock_wrunlock sem_destroy sem_init "
    "sem_post sem_trywait sem_wait set_process_title setup_args sleep socketpair strerror "
    "strerror_r thread_create thread_create_ex thread_detach thread_equal thread_getaffinity "
    "thread_getcpu thread_getname thread_getpriority thread_join thread_self thread_setaffinity "
    "thread_setname thread_setpriority translate_sys_error tty_get_vterm_state "
    "tty_set_vterm_state uptime utf16_length_as_wtf8 utf16_to_wtf8 version version_string "
    "wtf8_length_as_utf16 wtf8_to_utf16 "
    /* These touch only public fields, which the layer keeps as libuv does. */
    "fs_get_path fs_get_ptr fs_get_result fs_get_statbuf fs_get_system_error fs_get_type "
    "handle_get_data handle_get_loop handle_get_type handle_set_data loop_get_data loop_set_data "
    "process_get_pid req_get_data req_get_type req_set_data stream_get_write_queue_size "
    "udp_get_send_queue_count udp_get_send_queue_size ";

bool is_host_helper(const char *name) {
  name += strlen("uv_");
  /* Only libuv calls its private functions. The exception, Node 20's
   * uv__node_patch_is_using_io_uring, reads nothing but the environment and the kernel's version.
   */
  if (name[0] == '_') return true;
  size_t length = strlen(name);
  if (length == 0) return false;
  for (const char *at = helpers + 1; (at = strstr(at, name)); at++)
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}
