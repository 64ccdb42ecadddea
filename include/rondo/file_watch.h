/* Learning that a file has changed. A file watch hears it from the kernel, which knows nothing of
 * changes that another machine makes. A file poll compares stats, which works everywhere and also
 * for a file that does not exist yet. Each is active while it is started. */
#ifndef RONDO_FILE_WATCH_H
#define RONDO_FILE_WATCH_H

#include <rondo/file.h>

enum rondo_file_events {
  RONDO_FILE_RENAMED = 1 << 0, /* it appeared, went away or got another name */
  RONDO_FILE_CHANGED = 1 << 1, /* its contents or its attributes */
  RONDO_FILE_IS_DIR = 1 << 2,  /* with either of those: the kernel says that it is a directory */
  RONDO_FILE_MISSED = 1 << 3,  /* the kernel's queue overflowed, so anything may have happened */
};

/* Runs in poll. `name` is that of an entry in the watched directory, or else the last part of the
 * watched path. It is good until the callback returns. */
typedef void (*rondo_file_watch_fn)(void *context, const char *name, unsigned events);

/* Makes a file watch that is not started yet. */
RONDO_API int rondo_file_watch_create(rondo_loop *loop, rondo_handle **watch,
                                      rondo_file_watch_fn fn, void *context);

/* Watches a file, or a directory and its entries but not theirs. The watch stays with that file
 * whatever becomes of the path. -EALREADY if it is started; else the errors of
 * inotify_add_watch(2), where -ENOSPC means that fs.inotify.max_user_watches is used up. */
RONDO_API int rondo_file_watch_start(rondo_handle *watch, const char *path);
RONDO_API int rondo_file_watch_stop(rondo_handle *watch);

/* Runs in poll when a stat differs from the one before it in anything but the access time and the
 * counts of links and blocks, and when the error changes. `before` is the last stat that worked, or
 * zeros. `now` is zeros after an error. Both are good until the callback returns. */
typedef void (*rondo_file_poll_fn)(void *context, int status, const rondo_stat *before,
                                   const rondo_stat *now);

/* Makes a file poll that is not started yet. */
RONDO_API int rondo_file_poll_create(rondo_loop *loop, rondo_handle **poll, rondo_file_poll_fn fn,
                                     void *context);

/* Takes a stat now, which is reported only if it fails, and then one every `interval`, which must
 * not be 0. -EALREADY if the poll is started. */
RONDO_API int rondo_file_poll_start(rondo_handle *poll, const char *path, rondo_time interval);
RONDO_API int rondo_file_poll_stop(rondo_handle *poll);

/* The path of a file watch or a file poll, until it is stopped. NULL if it is not started. */
RONDO_API const char *rondo_file_watch_path(const rondo_handle *watch);
RONDO_API const char *rondo_file_poll_path(const rondo_handle *poll);

#endif
