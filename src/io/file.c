/* The file functions that copy their arguments and give an id. */
#include <stdlib.h>
#include <string.h>

#include "io/file_action.h"
#include "io/file_job.h"
#include "loop/dispatch.h"
#include "loop/ticket.h"
#include "pool/job.h"

typedef struct file_request {
  rondo_job job;
  rondo_loop *loop;
  rondo_file_op op;
  rondo_id id;
  callback_code fn; /* its type follows from the action */
  void *context;
  void *large_copy; /* the arguments, if `small_copy` has no room for them */
  union {
    rondo_stat stat;
    struct statfs statfs;
  } found;
  struct iovec small_copy[16];
} file_request;

static void *room_for(file_request *request, size_t size) {
  if (size <= sizeof request->small_copy) return request->small_copy;
  return request->large_copy = malloc(size);
}

static int copy_arguments(file_request *request, unsigned traits) {
  rondo_file_op *op = &request->op;
  if (traits & NEEDS_PIECES) {
    size_t size = 0;
    if (__builtin_mul_overflow(op->count, sizeof *op->pieces, &size)) return -EINVAL;
    void *room = room_for(request, size);
    if (!room) return -ENOMEM;
    op->pieces = memcpy(room, op->pieces, size);
  } else if (op->path) {
    size_t size = strlen(op->path) + 1, to_size = traits & NEEDS_TO ? strlen(op->to) + 1 : 0;
    char *room = room_for(request, size + to_size);
    if (!room) return -ENOMEM;
    op->path = memcpy(room, op->path, size);
    if (to_size) op->to = memcpy(room + size, op->to, to_size);
  }
  return 0;
}

static void call_back(const file_request *request, int64_t result) {
  void *context = request->context, *out = result < 0 ? NULL : request->op.out;
  switch (request->op.action) {
    case RONDO_FILE_READ_ALL:
      ((rondo_contents_fn)request->fn)(context, result, out);
      break;
    case RONDO_FILE_STAT:
      ((rondo_stat_fn)request->fn)(context, (int)result, out);
      break;
    case RONDO_FILE_STATFS:
      ((rondo_statfs_fn)request->fn)(context, (int)result, out);
      break;
    case RONDO_FILE_READLINK:
    case RONDO_FILE_REALPATH:
    case RONDO_FILE_MKSTEMP:
    case RONDO_FILE_MKDTEMP:
      ((rondo_path_fn)request->fn)(context, (int)result, out);
      break;
    case RONDO_FILE_SCANDIR:
    case RONDO_FILE_READDIR:
      ((rondo_entries_fn)request->fn)(context, (int)result, out);
      break;
    case RONDO_FILE_OPENDIR:
      ((rondo_dir_fn)request->fn)(context, (int)result, request->op.dir);
      break;
    default:
      ((rondo_file_fn)request->fn)(context, result);
  }
}

static bool hands_something_over(rondo_file_action action) {
  return action == RONDO_FILE_READ_ALL || action == RONDO_FILE_OPEN ||
         action == RONDO_FILE_MKSTEMP || action == RONDO_FILE_OPENDIR;
}

static void release(file_request *request) {
  free(request->large_copy);
  slab_give(&file_service_of(request->loop)->requests, request);
}

static void work(void *request) { rondo_file_work(&((file_request *)request)->op); }

static void done(void *job, int status) {
  file_request *request = job;
  rondo_file_op *op = &request->op;
  int64_t result = rondo_file_end(request->loop, op, status);
  ticket_end(request->loop, request->id);
  callback_is(request->loop, request->fn);
  if (request->fn) call_back(request, result);
  if (op->action != RONDO_FILE_READ_ALL && op->out != &request->found) free(op->out);
  release(request);
}

static rondo_id launch(file_request *request) {
  rondo_file_op *op = &request->op;
  if (op->action == RONDO_FILE_STAT || op->action == RONDO_FILE_STATFS) op->out = &request->found;
  const file_action *action = file_action_of(op);
  int status = action ? copy_arguments(request, action->traits) : -EINVAL;
  if (status) return status;
  request->id = ticket_issue(request->loop, job_cancel, &request->job);
  if (request->id < 0) return request->id;
  status = rondo_file_start(request->loop, &request->job, op, work, done);
  if (status) ticket_end(request->loop, request->id);
  return status ? status : request->id;
}

static rondo_id start(rondo_loop *loop, callback_code fn, void *context, const rondo_file_op *op) {
  int status = loop_check(loop);
  if (status) return status;
  if (!fn && hands_something_over(op->action)) return -EINVAL;
  file_service *files = file_service_of(loop);
  if (!files) return -ENOMEM;
  files->requests.size = sizeof(file_request);
  file_request *request = slab_take(&files->requests);
  if (!request) return -ENOMEM;
  request->loop = loop;
  request->op = *op;
  request->fn = fn;
  request->context = context;
  request->large_copy = NULL;
  rondo_id id = launch(request);
  if (id < 0) release(request);
  return id;
}

/* Every function names its loop, callback and context alike. */
#define START(action, ...) \
  start(loop, (callback_code)fn, context, &(rondo_file_op){action, __VA_ARGS__})

/* For an action that would take a NULL path to mean a descriptor. */
#define START_ON_PATH(action, ...) (path ? START(action, .path = path, __VA_ARGS__) : -EINVAL)

rondo_id rondo_file_read_all(rondo_loop *loop, const char *path, rondo_contents_fn fn,
                             void *context) {
  return START(RONDO_FILE_READ_ALL, .path = path);
}

rondo_id rondo_file_open(rondo_loop *loop, const char *path, int flags, mode_t mode,
                         rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_OPEN, .path = path, .flags = flags, .mode = mode);
}

rondo_id rondo_file_close(rondo_loop *loop, int fd, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_CLOSE, .fd = fd);
}

rondo_id rondo_file_read(rondo_loop *loop, int fd, void *data, size_t size, int64_t offset,
                         rondo_file_fn fn, void *context) {
  return rondo_file_readv(loop, fd, &(struct iovec){data, size}, 1, offset, fn, context);
}

rondo_id rondo_file_write(rondo_loop *loop, int fd, const void *data, size_t size, int64_t offset,
                          rondo_file_fn fn, void *context) {
  return rondo_file_writev(loop, fd, &(struct iovec){(void *)data, size}, 1, offset, fn, context);
}

rondo_id rondo_file_readv(rondo_loop *loop, int fd, const struct iovec *pieces, size_t count,
                          int64_t offset, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_READ, .fd = fd, .pieces = pieces, .offset = offset, .count = count);
}

rondo_id rondo_file_writev(rondo_loop *loop, int fd, const struct iovec *pieces, size_t count,
                           int64_t offset, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_WRITE, .fd = fd, .pieces = pieces, .offset = offset, .count = count);
}

rondo_id rondo_file_truncate(rondo_loop *loop, int fd, int64_t size, rondo_file_fn fn,
                             void *context) {
  return START(RONDO_FILE_TRUNCATE, .fd = fd, .offset = size);
}

rondo_id rondo_file_sync(rondo_loop *loop, int fd, int flags, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_SYNC, .fd = fd, .flags = flags);
}

rondo_id rondo_file_send(rondo_loop *loop, int fd, int64_t offset, size_t size, int to_fd,
                         rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_SEND, .fd = fd, .to_fd = to_fd, .offset = offset, .count = size);
}

rondo_id rondo_file_copy(rondo_loop *loop, const char *path, const char *to, int flags,
                         rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_COPY, .path = path, .to = to, .flags = flags);
}

rondo_id rondo_file_stat(rondo_loop *loop, const char *path, int flags, rondo_stat_fn fn,
                         void *context) {
  return START_ON_PATH(RONDO_FILE_STAT, .flags = flags);
}

rondo_id rondo_file_fstat(rondo_loop *loop, int fd, rondo_stat_fn fn, void *context) {
  return START(RONDO_FILE_STAT, .fd = fd);
}

rondo_id rondo_file_statfs(rondo_loop *loop, const char *path, rondo_statfs_fn fn, void *context) {
  return START(RONDO_FILE_STATFS, .path = path);
}

rondo_id rondo_file_access(rondo_loop *loop, const char *path, int rights, rondo_file_fn fn,
                           void *context) {
  return START(RONDO_FILE_ACCESS, .path = path, .mode = rights);
}

rondo_id rondo_file_chmod(rondo_loop *loop, const char *path, mode_t mode, rondo_file_fn fn,
                          void *context) {
  return START_ON_PATH(RONDO_FILE_CHMOD, .mode = mode);
}

rondo_id rondo_file_fchmod(rondo_loop *loop, int fd, mode_t mode, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_CHMOD, .fd = fd, .mode = mode);
}

rondo_id rondo_file_chown(rondo_loop *loop, const char *path, uid_t uid, gid_t gid, int flags,
                          rondo_file_fn fn, void *context) {
  return START_ON_PATH(RONDO_FILE_CHOWN, .flags = flags, .uid = uid, .gid = gid);
}

rondo_id rondo_file_fchown(rondo_loop *loop, int fd, uid_t uid, gid_t gid, rondo_file_fn fn,
                           void *context) {
  return START(RONDO_FILE_CHOWN, .fd = fd, .uid = uid, .gid = gid);
}

rondo_id rondo_file_utimes(rondo_loop *loop, const char *path, struct timespec accessed,
                           struct timespec modified, int flags, rondo_file_fn fn, void *context) {
  return START_ON_PATH(RONDO_FILE_UTIMES, .flags = flags, .times = {accessed, modified});
}

rondo_id rondo_file_futimes(rondo_loop *loop, int fd, struct timespec accessed,
                            struct timespec modified, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_UTIMES, .fd = fd, .times = {accessed, modified});
}

rondo_id rondo_file_unlink(rondo_loop *loop, const char *path, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_UNLINK, .path = path);
}

rondo_id rondo_file_rename(rondo_loop *loop, const char *path, const char *to, rondo_file_fn fn,
                           void *context) {
  return START(RONDO_FILE_RENAME, .path = path, .to = to);
}

rondo_id rondo_file_link(rondo_loop *loop, const char *path, const char *to, rondo_file_fn fn,
                         void *context) {
  return START(RONDO_FILE_LINK, .path = path, .to = to);
}

rondo_id rondo_file_symlink(rondo_loop *loop, const char *path, const char *to, rondo_file_fn fn,
                            void *context) {
  return START(RONDO_FILE_SYMLINK, .path = path, .to = to);
}

rondo_id rondo_file_readlink(rondo_loop *loop, const char *path, rondo_path_fn fn, void *context) {
  return START(RONDO_FILE_READLINK, .path = path);
}

rondo_id rondo_file_realpath(rondo_loop *loop, const char *path, rondo_path_fn fn, void *context) {
  return START(RONDO_FILE_REALPATH, .path = path);
}

rondo_id rondo_file_mkstemp(rondo_loop *loop, const char *pattern, rondo_path_fn fn,
                            void *context) {
  return START(RONDO_FILE_MKSTEMP, .path = pattern);
}

rondo_id rondo_file_mkdtemp(rondo_loop *loop, const char *pattern, rondo_path_fn fn,
                            void *context) {
  return START(RONDO_FILE_MKDTEMP, .path = pattern);
}

rondo_id rondo_file_mkdir(rondo_loop *loop, const char *path, mode_t mode, rondo_file_fn fn,
                          void *context) {
  return START(RONDO_FILE_MKDIR, .path = path, .mode = mode);
}

rondo_id rondo_file_rmdir(rondo_loop *loop, const char *path, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_RMDIR, .path = path);
}

rondo_id rondo_file_scandir(rondo_loop *loop, const char *path, rondo_entries_fn fn,
                            void *context) {
  return START(RONDO_FILE_SCANDIR, .path = path);
}

rondo_id rondo_file_opendir(rondo_loop *loop, const char *path, rondo_dir_fn fn, void *context) {
  return START(RONDO_FILE_OPENDIR, .path = path);
}

rondo_id rondo_file_readdir(rondo_loop *loop, DIR *dir, size_t limit, rondo_entries_fn fn,
                            void *context) {
  return START(RONDO_FILE_READDIR, .dir = dir, .count = limit);
}

rondo_id rondo_file_closedir(rondo_loop *loop, DIR *dir, rondo_file_fn fn, void *context) {
  return START(RONDO_FILE_CLOSEDIR, .dir = dir);
}
