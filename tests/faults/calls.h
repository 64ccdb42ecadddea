/* The calls of rondo's that can fail, and the ways in which each does. */
#ifndef FAULTS_CALLS_H
#define FAULTS_CALLS_H

/* A fault is an errno or SHORT, with any of the flags. */
enum {
  SHORT = 200, /* only some of the bytes are moved */

  FAULT_ERROR = 0xff,
  UNSEEN = 1 << 8,  /* rondo must get by without giving its user an error */
  LASTING = 1 << 9, /* for a while, every later call that has this same fault gets it too */
};

/* How a function says that it failed. */
typedef enum failure_style { MINUS_ONE, NULL_POINTER, ERRNO, NEGATIVE_ERRNO, EAI } failure_style;

enum { MAX_FAULTS = 6 };

#define NO_MEMORY ENOMEM, ENOMEM | LASTING
#define NO_DESCRIPTOR EMFILE, EMFILE | LASTING
#define INTERRUPTED (EINTR | UNSEEN)
#define PARTIAL SHORT | UNSEEN, SHORT | UNSEEN | LASTING
#define NOT_NOW (EAGAIN | UNSEEN)

/* X(function, failure_style, faults...). One without faults is listed to keep the books. Those
 * that give a block of memory come first, up to strndup. */
#define CALLS(X)                                                              \
  X(aligned_alloc, NULL_POINTER, NO_MEMORY)                                   \
  X(asprintf, MINUS_ONE, NO_MEMORY)                                           \
  X(calloc, NULL_POINTER, NO_MEMORY)                                          \
  X(malloc, NULL_POINTER, NO_MEMORY)                                          \
  X(mmap, MINUS_ONE, NO_MEMORY)                                               \
  X(open_memstream, NULL_POINTER, NO_MEMORY)                                  \
  X(realloc, NULL_POINTER, NO_MEMORY)                                         \
  X(reallocarray, NULL_POINTER, NO_MEMORY)                                    \
  X(realpath, NULL_POINTER, NO_MEMORY)                                        \
  X(strdup, NULL_POINTER, NO_MEMORY)                                          \
  X(strndup, NULL_POINTER, NO_MEMORY)                                         \
  X(tsearch, NULL_POINTER, NO_MEMORY)                                         \
  X(getaddrinfo, EAI, NO_MEMORY)                                              \
  X(getnameinfo, EAI, NO_MEMORY)                                              \
  X(madvise, MINUS_ONE, EINVAL | UNSEEN)                                      \
  X(free, MINUS_ONE, 0)                                                       \
  X(freeaddrinfo, MINUS_ONE, 0)                                               \
  X(munmap, MINUS_ONE, 0)                                                     \
                                                                              \
  X(pthread_create, ERRNO, EAGAIN, EAGAIN | LASTING)                          \
  X(timer_create, MINUS_ONE, EAGAIN)                                          \
  X(fork, MINUS_ONE, EAGAIN)                                                  \
  X(vfork, MINUS_ONE, EAGAIN)                                                 \
  X(chdir, MINUS_ONE, ENOMEM)                                                 \
  X(dup2, MINUS_ONE, EMFILE)                                                  \
  X(dup3, MINUS_ONE, EMFILE)                                                  \
  X(execve, MINUS_ONE, ENOMEM)                                                \
  X(kill, MINUS_ONE, EPERM)                                                   \
  X(waitpid, MINUS_ONE, INTERRUPTED)                                          \
  X(getrandom, MINUS_ONE, INTERRUPTED, PARTIAL, ENOSYS)                       \
                                                                              \
  X(epoll_create1, MINUS_ONE, NO_DESCRIPTOR)                                  \
  X(epoll_ctl, MINUS_ONE, ENOMEM, ENOSPC | LASTING)                           \
  X(epoll_pwait, MINUS_ONE, INTERRUPTED)                                      \
  X(epoll_wait, MINUS_ONE, INTERRUPTED)                                       \
  X(eventfd, MINUS_ONE, NO_DESCRIPTOR)                                        \
  X(eventfd_write, MINUS_ONE, INTERRUPTED)                                    \
  X(poll, MINUS_ONE, INTERRUPTED)                                             \
  X(syscall, MINUS_ONE, INTERRUPTED, ENOSYS | UNSEEN, EMFILE | UNSEEN)        \
  X(io_uring_queue_init_params, NEGATIVE_ERRNO, ENOMEM, EINVAL)               \
  X(io_uring_submit_and_get_events, NEGATIVE_ERRNO, INTERRUPTED, NOT_NOW)     \
                                                                              \
  X(accept4, MINUS_ONE, NO_DESCRIPTOR, INTERRUPTED, NOT_NOW, ENOBUFS)         \
  X(bind, MINUS_ONE, ENOMEM)                                                  \
  X(connect, MINUS_ONE, INTERRUPTED, EADDRNOTAVAIL)                           \
  X(getpeername, MINUS_ONE, ENOBUFS)                                          \
  X(getsockname, MINUS_ONE, ENOBUFS)                                          \
  X(listen, MINUS_ONE, EADDRINUSE)                                            \
  X(recv, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, ENOMEM)                   \
  X(recvmmsg, MINUS_ONE, INTERRUPTED, NOT_NOW, ENOMEM)                        \
  X(recvmsg, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, ENOMEM)                \
  X(send, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, ENOBUFS | UNSEEN, ENOMEM) \
  X(sendmmsg, MINUS_ONE, INTERRUPTED, NOT_NOW, ENOBUFS | UNSEEN, ENOMEM)      \
  X(sendmsg, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, ENOMEM)                \
  X(setsockopt, MINUS_ONE, ENOBUFS)                                           \
  X(shutdown, MINUS_ONE, ENOTCONN)                                            \
  X(socket, MINUS_ONE, NO_DESCRIPTOR)                                         \
  X(socketpair, MINUS_ONE, NO_DESCRIPTOR)                                     \
                                                                              \
  X(close, MINUS_ONE, INTERRUPTED, EIO)                                       \
  X(fcntl, MINUS_ONE, NO_DESCRIPTOR)                                          \
  X(inotify_add_watch, MINUS_ONE, ENOSPC)                                     \
  X(inotify_init1, MINUS_ONE, NO_DESCRIPTOR)                                  \
  X(ioctl, MINUS_ONE, EIO)                                                    \
  X(pipe2, MINUS_ONE, NO_DESCRIPTOR)                                          \
  X(read, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, EIO)                      \
  X(readv, MINUS_ONE, INTERRUPTED, PARTIAL, EIO)                              \
  X(tcgetattr, MINUS_ONE, EIO)                                                \
  X(tcsetattr, MINUS_ONE, INTERRUPTED, EIO)                                   \
  X(ttyname_r, ERRNO, ENODEV | UNSEEN)                                        \
  X(write, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, ENOSPC)                  \
  X(writev, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, ENOSPC)                 \
                                                                              \
  X(access, MINUS_ONE, INTERRUPTED, EIO)                                      \
  X(chmod, MINUS_ONE, INTERRUPTED, EIO)                                       \
  X(copy_file_range, MINUS_ONE, INTERRUPTED, PARTIAL, EXDEV | UNSEEN, ENOSPC) \
  X(fchmod, MINUS_ONE, INTERRUPTED, EIO)                                      \
  X(fchown, MINUS_ONE, INTERRUPTED, EIO)                                      \
  X(fchownat, MINUS_ONE, INTERRUPTED, EIO)                                    \
  X(fdatasync, MINUS_ONE, INTERRUPTED, ENOSPC)                                \
  X(fstat, MINUS_ONE, ENOMEM)                                                 \
  X(fstatfs, MINUS_ONE, EIO)                                                  \
  X(fsync, MINUS_ONE, INTERRUPTED, ENOSPC)                                    \
  X(ftruncate, MINUS_ONE, INTERRUPTED, ENOSPC)                                \
  X(futimens, MINUS_ONE, INTERRUPTED, EIO)                                    \
  X(link, MINUS_ONE, INTERRUPTED, ENOSPC)                                     \
  X(mkdir, MINUS_ONE, INTERRUPTED, ENOSPC)                                    \
  X(mkdtemp, NULL_POINTER, INTERRUPTED, ENOSPC)                               \
  X(mkostemp, MINUS_ONE, NO_DESCRIPTOR, INTERRUPTED, ENOSPC)                  \
  X(open, MINUS_ONE, NO_DESCRIPTOR, INTERRUPTED, ENOSPC)                      \
  X(opendir, NULL_POINTER, NO_DESCRIPTOR, INTERRUPTED, ENOMEM)                \
  X(posix_fallocate, ERRNO, INTERRUPTED, ENOSPC)                              \
  X(pread, MINUS_ONE, INTERRUPTED, PARTIAL, EIO)                              \
  X(preadv, MINUS_ONE, INTERRUPTED, PARTIAL, EIO)                             \
  X(preadv2, MINUS_ONE, NOT_NOW, PARTIAL, EOPNOTSUPP | UNSEEN)                \
  X(pwrite, MINUS_ONE, INTERRUPTED, PARTIAL, ENOSPC)                          \
  X(pwritev, MINUS_ONE, INTERRUPTED, PARTIAL, ENOSPC)                         \
  X(readdir, NULL_POINTER, INTERRUPTED, EIO)                                  \
  X(readlink, MINUS_ONE, INTERRUPTED, EIO)                                    \
  X(rename, MINUS_ONE, INTERRUPTED, ENOSPC)                                   \
  X(rmdir, MINUS_ONE, INTERRUPTED, EIO)                                       \
  X(sendfile, MINUS_ONE, INTERRUPTED, NOT_NOW, PARTIAL, EINVAL | UNSEEN, EIO) \
  X(stat, MINUS_ONE, ENOMEM)                                                  \
  X(statfs, MINUS_ONE, INTERRUPTED, EIO)                                      \
  X(statx, MINUS_ONE, INTERRUPTED, ENOSYS | UNSEEN, ENOMEM)                   \
  X(symlink, MINUS_ONE, INTERRUPTED, ENOSPC)                                  \
  X(unlink, MINUS_ONE, EIO)                                                   \
  X(utimensat, MINUS_ONE, INTERRUPTED, EIO)

#define CALL_NUMBER(name, ...) CALL_##name,
typedef enum call { CALLS(CALL_NUMBER) CALL_COUNT } call;

#endif
