#include "inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <liburing.h>
#include <netdb.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blocks.h"
#include "imports.h"
#include "os/monotonic.h"
#include "scenario.h"
#include "support/test.h"

/* Every one of these functions takes at most seven integers or pointers, so one type serves all. */
typedef long (*any_function)(long, ...);
typedef struct arguments {
  long at[7];
} arguments;

#define CALL_FACTS(name, style, ...) {#name, style, {__VA_ARGS__}},
static const struct {
  const char *name;
  failure_style style;
  unsigned faults[MAX_FAULTS];
} calls[] = {CALLS(CALL_FACTS)};

static any_function originals[CALL_COUNT];
static injector *shared;

const char *call_name(call call) { return calls[call].name; }

static mode_t file_type(long fd) {
  struct stat status;
  return fstat((int)fd, &status) ? 0 : status.st_mode & S_IFMT;
}

/* Where the call's count of bytes lies, or that of its first piece. */
static size_t *size_in(call call, arguments *given) {
  switch (call) {
    case CALL_getrandom:
      return (size_t *)&given->at[1];
    case CALL_sendfile:
      return (size_t *)&given->at[3];
    case CALL_copy_file_range:
      return (size_t *)&given->at[4];
    case CALL_recvmsg:
    case CALL_sendmsg:
      return &((struct msghdr *)given->at[1])->msg_iov->iov_len;
    case CALL_readv:
    case CALL_writev:
    case CALL_preadv:
    case CALL_preadv2:
    case CALL_pwritev:
      return &((struct iovec *)given->at[1])->iov_len;
    default:
      return (size_t *)&given->at[2];
  }
}

enum { SHORTEST = 64 };

/* Whether a kernel could answer these arguments with this fault. */
static bool is_possible(call call, unsigned fault, arguments *given) {
  const long *at = given->at;
  unsigned error = fault & FAULT_ERROR;
  if (error == EINTR && scenario_is_in_spawn()) return false; /* All signals are blocked. */
  if (error == SHORT)
    return *size_in(call, given) >= SHORTEST && (call == CALL_getrandom || file_type(at[0]));
  switch (call) {
    case CALL_read:
    case CALL_write:
    case CALL_writev:
      if (error == EAGAIN) return fcntl((int)at[0], F_GETFL) & O_NONBLOCK;
      return error == EINTR || file_type(at[0]) == S_IFREG || file_type(at[0]) == S_IFCHR;
    case CALL_sendfile:
      return error != EAGAIN || file_type(at[0]) != S_IFREG;
    case CALL_close:
      return error == EINTR || file_type(at[0]) == S_IFREG;
    case CALL_epoll_ctl:
      return (int)at[1] == EPOLL_CTL_ADD;
    case CALL_fcntl:
      return (int)at[1] == F_DUPFD_CLOEXEC;
    case CALL_ioctl:
      return at[1] != FIONBIO && at[1] != TIOCGPTN;
    case CALL_waitpid:
      return !(at[2] & WNOHANG);
    case CALL_syscall:
      return error != EMFILE || at[0] == SYS_openat2;
    default:
      return true;
  }
}

static bool has_fault(call call, unsigned fault) {
  for (int i = 0; i < MAX_FAULTS; i++)
    if (calls[call].faults[i] == fault) return true;
  return false;
}

static void list_possible(injection each, arguments *given) {
  for (int i = 0; i < MAX_FAULTS && (each.fault = calls[each.call].faults[i]); i++) {
    if (!is_possible(each.call, each.fault, given)) continue;
    unsigned place = shared->possible_count++;
    CHECK(place < MAX_INJECTIONS);
    shared->possible[place] = each;
  }
}

/* Even a lasting fault ends, since to wait for that is at times all that rondo can do. */
enum { LASTING_NS = 20000000 };

static bool still_strikes(call call, unsigned fault) {
  return fault & LASTING && has_fault(call, fault) &&
         monotonic_now() - shared->struck_at < LASTING_NS;
}

/* The error that this call is to have, or 0. */
static unsigned error_for(call call, arguments *given, const void *site) {
  if (!shared->armed) return 0;
  const injection *chosen = &shared->chosen;
  unsigned ordinal = shared->counts[call]++;
  if (!chosen->fault) {
    list_possible((injection){call, ordinal, 0, site}, given);
    return 0;
  }
  bool due = shared->struck ? still_strikes(call, chosen->fault)
                            : call == chosen->call && ordinal == chosen->ordinal;
  if (!due || !is_possible(call, chosen->fault, given)) return 0;
  if (!shared->struck) shared->struck_at = monotonic_now();
  shared->struck = true;
  return chosen->fault & FAULT_ERROR;
}

static void keep_books_before(call call, const long *at) {
  switch (call) {
    case CALL_free:
    case CALL_freeaddrinfo:
    case CALL_munmap:
    case CALL_realloc:
    case CALL_reallocarray:
      blocks_forget((void *)at[0]);
      break;
    case CALL_pthread_create: /* A thread keeps its argument for as long as it lives. */
      blocks_forget((void *)at[3]);
      break;
    default:
      break;
  }
}

static void keep_books_after(call call, const long *at, long result) {
  if (call == CALL_close) CHECK((int)result == 0 || errno != EBADF || scenario_is_in_spawn());
  if (call == CALL_asprintf && (int)result >= 0) blocks_note(*(void **)at[0]);
  if (call == CALL_getaddrinfo && (int)result == 0) blocks_note(*(void **)at[3]);
  bool gives_block = call <= CALL_strndup && call != CALL_asprintf && call != CALL_open_memstream;
  if (gives_block && result != -1 && !(call == CALL_realpath && at[1])) blocks_note((void *)result);
}

static long call_original(call call, const arguments *given) {
  const long *at = given->at;
  keep_books_before(call, at);
  long result = originals[call](at[0], at[1], at[2], at[3], at[4], at[5], at[6]);
  keep_books_after(call, at, result);
  return result;
}

/* What a read leaves in a socket must seem to arrive after it. Setting this option does that: it
 * wakes those who wait, if there are bytes. */
static void announce_rest(call call, long fd) {
  int saved = errno;
  if (call == CALL_recv) setsockopt((int)fd, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int));
  errno = saved;
}

static long call_short(call call, arguments given) {
  struct msghdr *message =
      call == CALL_recvmsg || call == CALL_sendmsg ? (struct msghdr *)given.at[1] : NULL;
  size_t *size = size_in(call, &given), whole = *size, pieces = message ? message->msg_iovlen : 0;
  *size = call == CALL_recv || call == CALL_recvmsg ? SHORTEST * 16 - 1 : whole / 2;
  if (*size >= whole) *size = whole / 2;
  if (message)
    message->msg_iovlen = 1;
  else if ((char *)size < (char *)&given || (char *)size >= (char *)(&given + 1))
    given.at[2] = 1;
  long result = call_original(call, &given);
  *size = whole;
  if (message) message->msg_iovlen = pieces;
  announce_rest(call, given.at[0]);
  return result;
}

static long call_failing(call call, const arguments *given, int error) {
  if (call == CALL_close) call_original(call, given);
  announce_rest(call, given->at[0]);
  errno = error;
  const long results[] = {[MINUS_ONE] = -1,
                          [NULL_POINTER] = 0,
                          [ERRNO] = error,
                          [NEGATIVE_ERRNO] = -error,
                          [EAI] = EAI_MEMORY};
  return results[calls[call].style];
}

static long intercept(call call, arguments given, const void *site) {
  int saved = errno;
  unsigned error = error_for(call, &given, site);
  errno = saved;
  if (error == SHORT) return call_short(call, given);
  return error ? call_failing(call, &given, (int)error) : call_original(call, &given);
}

#define CALL_HOOK(name, ...)                                                        \
  static long hook_##name(long a, long b, long c, long d, long e, long f, long g) { \
    return intercept(CALL_##name, (arguments){{a, b, c, d, e, f, g}},               \
                     __builtin_return_address(0));                                  \
  }
CALLS(CALL_HOOK)

static void *hook_for(const char *name) {
#define CALL_HOOK_ADDRESS(name, ...) (void *)hook_##name,
  static void *const hooks[] = {CALLS(CALL_HOOK_ADDRESS)};
  for (call each = 0; each < CALL_COUNT; each++) {
    if (strcmp(name, calls[each].name) != 0) continue;
    /* The child of a vfork could not return from a hook. */
    originals[each] = (any_function)dlsym(RTLD_DEFAULT, each == CALL_vfork ? "fork" : name);
    return hooks[each];
  }
  return NULL;
}

injector *injector_install(void) {
  if (shared) return shared;
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(shared, MAP_FAILED);
  imports_redirect(dlsym(RTLD_DEFAULT, "rondo_version"), hook_for);
  return shared;
}

void injector_choose(injection chosen) {
  shared->chosen = chosen;
  shared->struck = false;
  if (!chosen.fault) shared->possible_count = 0;
  for (call each = 0; each < CALL_COUNT; each++) shared->counts[each] = 0;
  shared->armed = true;
}
