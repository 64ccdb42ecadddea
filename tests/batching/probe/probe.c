/* Exports the functions of the table below. Each takes one integer and gives one. */
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <node_api.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { MAX_FD = 256 };

static int get_option(int fd, int name) {
  int value = 0;
  return getsockopt(fd, IPPROTO_TCP, name, &value, &(socklen_t){sizeof value}) ? -1 : value;
}

static int count_bytes(int fd, unsigned long request) {
  int count = 0;
  return ioctl(fd, request, &count) ? -1 : count;
}

static int corked(int fd) { return get_option(fd, TCP_CORK); }
static int no_delay(int fd) { return get_option(fd, TCP_NODELAY); }
static int unsent(int fd) { return count_bytes(fd, SIOCOUTQNSD); }
static int unread(int fd) { return count_bytes(fd, SIOCINQ); }

static int cork(int fd) { return setsockopt(fd, IPPROTO_TCP, TCP_CORK, &(int){1}, sizeof(int)); }

static int delay_acks(int fd) {
  return setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &(int){0}, sizeof(int));
}

/* `ports` has the socket's own in its upper half, and its peer's in the lower. */
static int find_socket(int ports) {
  for (int fd = 0; fd < MAX_FD; fd++) {
    struct sockaddr_in own = {0}, other = {0};
    getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    getpeername(fd, (struct sockaddr *)&other, &(socklen_t){sizeof other});
    uint32_t found = (uint32_t)ntohs(own.sin_port) << 16 | ntohs(other.sin_port);
    if (own.sin_family == AF_INET && found == (uint32_t)ports) return fd;
  }
  return -1;
}

/* Gives how many timerfds are armed, and stops them if asked to. */
static int armed_timers(int stop) {
  int count = 0;
  for (int fd = 0; fd < MAX_FD; fd++) {
    struct itimerspec left;
    if (timerfd_gettime(fd, &left)) continue;
    count += left.it_value.tv_sec || left.it_value.tv_nsec;
    if (stop) timerfd_settime(fd, 0, &(struct itimerspec){0}, NULL);
  }
  return count;
}

static int fault(int address) { return *(volatile int *)(intptr_t)address; }

static int trap(int unused) {
  (void)unused;
  __builtin_trap();
}

static int exit_at_once(int status) { _exit(status); }

static int execute_true(int unused) {
  (void)unused;
  return execve("/bin/true", (char *[]){"true", NULL}, (char *[]){NULL});
}

static int exit_as_in_c(int status) { _Exit(status); }

static int exit_quickly(int status) { quick_exit(status); }

static int execute_listed(int unused) {
  (void)unused;
  return execle("/bin/sh", "sh", "-c", "exit $0$A", "1", NULL, (char *[]){"A=2", NULL});
}

static int forbid_core_dumps(int unused) { return prctl(PR_SET_DUMPABLE, unused); }

static const struct function {
  const char *name;
  int (*run)(int);
} functions[] = {
    {"corked", corked},
    {"noDelay", no_delay},
    {"unsent", unsent},
    {"unread", unread},
    {"cork", cork},
    {"delayAcks", delay_acks},
    {"findSocket", find_socket},
    {"armedTimers", armed_timers},
    {"fault", fault},
    {"trap", trap},
    {"raise", raise},
    {"exitAtOnce", exit_at_once},
    {"exitAsInC", exit_as_in_c},
    {"exitQuickly", exit_quickly},
    {"executeListed", execute_listed},
    {"executeTrue", execute_true},
    {"forbidCoreDumps", forbid_core_dumps},
};

static napi_value call(napi_env env, napi_callback_info info) {
  napi_value value;
  void *function;
  int32_t number = 0;
  napi_get_cb_info(env, info, &(size_t){1}, &value, NULL, &function);
  napi_get_value_int32(env, value, &number);
  napi_create_int32(env, ((const struct function *)function)->run(number), &value);
  return value;
}

NAPI_MODULE_INIT() {
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    napi_value function;
    napi_create_function(env, NULL, 0, call, (void *)&functions[i], &function);
    napi_set_named_property(env, exports, functions[i].name, function);
  }
  return exports;
}
