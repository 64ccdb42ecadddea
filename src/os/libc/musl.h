/* What the sources use of glibc's headers, and musl's lack. Under musl the build includes this
 * before every file.
 *
 * This folder makes up for what a C library lacks. Files named any_* are for both libraries,
 * glibc_* for glibc 2.28, and musl_* for musl. They form an archive of hidden functions, so each
 * binary takes only those that it calls, and exports none. cmake/Platform.cmake links it. */
#ifndef OS_LIBC_MUSL_H
#define OS_LIBC_MUSL_H

#include <elf.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>

#ifndef STATX_TYPE /* before musl 1.2.5 */
#include <linux/stat.h>
#define RWF_NOWAIT 0x00000008
#endif
#ifndef GNU_PROPERTY_AARCH64_FEATURE_1_AND
#define GNU_PROPERTY_AARCH64_FEATURE_1_AND 0xc0000000
#define GNU_PROPERTY_AARCH64_FEATURE_1_BTI 1U
#endif
#define MADV_POPULATE_WRITE 23
#define W_EXITCODE(status, signal) ((status) << 8 | (signal))

#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)               \
  ({                                           \
    long retried_;                             \
    do retried_ = (long)(call);                \
    while (retried_ == -1L && errno == EINTR); \
    retried_;                                  \
  })
#endif

/* glibc's, which never writes to its argument. */
static inline char *gnu_basename(const char *path) {
  const char *slash = strrchr(path, '/');
  return (char *)(slash ? slash + 1 : path);
}
#define basename gnu_basename

#define pthread_atfork either_atfork /* see musl_atfork.c */

int statx(int directory, const char *path, int flags, unsigned fields, struct statx *status);
ssize_t preadv2(int fd, const struct iovec *pieces, int count, off_t offset, int flags);
const char *strerrorname_np(int error);
const char *sigabbrev_np(int signal);

#endif
