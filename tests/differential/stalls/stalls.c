/* Preloaded into stock Node, this makes a thread sleep now and then just before or after a file
 * call. A busy machine does the same, but seldom. So a race that nearly always goes one way shows
 * its other outcome within a few runs, while what libuv makes certain stays as it is.
 *
 * The interpreter changes to a program's directory to run it, and back to "/" afterwards. Threads
 * stall only in between, in a manner that is drawn anew for each run. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>

enum { SHORTEST_NAP_NS = 200000, MOST_NAPS = 20 };

static atomic_uint one_in;       /* How often a call stalls; 0 for never. */
static atomic_uint first_stall;  /* So that late calls get their share, the earlier ones pass. */
static atomic_uint most_stalled; /* With 1, the other threads get far ahead of the stalled one. */
static atomic_uint calls;
static atomic_uint stalled;

static unsigned below(unsigned limit) {
  unsigned number = 0;
  return getrandom(&number, sizeof number, 0) < 0 ? 0 : number % limit;
}

/* Lasts until the other threads have done what they can. */
static void stall(void) {
  struct timespec nap = {.tv_nsec = (long)SHORTEST_NAP_NS << below(4)};
  stalled++;
  for (int naps = 0; naps < MOST_NAPS; naps++) {
    unsigned before = calls;
    nanosleep(&nap, NULL);
    if (calls == before) break;
  }
  stalled--;
}

static void maybe_stall(void) {
  unsigned odds = one_in;
  unsigned call = calls++;
  if (!odds || call < first_stall || stalled >= most_stalled) return;
  int error = errno;
  if (call == first_stall || below(odds) == 0) stall();
  errno = error;
}

/* Every function below takes at most six integers or pointers, which all go in registers. */
typedef long (*libc_function)(long, long, long, long, long, long);

#define WRAP(name, stalls)                                                                        \
  __attribute__((visibility("default"))) long wrap_##name(long a, long b, long c, long d, long e, \
                                                          long f) __asm__(#name);                 \
  long wrap_##name(long a, long b, long c, long d, long e, long f) {                              \
    static _Atomic libc_function real;                                                            \
    if (!real) real = (libc_function)dlsym(RTLD_NEXT, #name);                                     \
    if (stalls) maybe_stall();                                                                    \
    long result = real(a, b, c, d, e, f);                                                         \
    if (stalls) maybe_stall();                                                                    \
    return result;                                                                                \
  }

WRAP(access, true)
WRAP(chmod, true)
WRAP(ftruncate64, true)
WRAP(link, true)
WRAP(mkdir, true)
WRAP(open64, true)
WRAP(pread64, true)
WRAP(pwrite64, true)
WRAP(read, true)
WRAP(readlink, true)
WRAP(realpath, true)
WRAP(rename, true)
WRAP(rmdir, true)
WRAP(scandir64, true)
WRAP(symlink, true)
WRAP(unlink, true)
WRAP(write, true)
WRAP(syscall, a == SYS_statx || a == SYS_close)

__attribute__((visibility("default"))) int chdir(const char *path);

int chdir(const char *path) {
  int (*real)(const char *) = (int (*)(const char *))dlsym(RTLD_NEXT, "chdir");
  calls = 0;
  first_stall = below(8U << below(5));
  most_stalled = below(2) ? 1 : 2 + below(3);
  one_in = strcmp(path, "/") == 0 ? 0 : 4U << below(3);
  return real(path);
}
