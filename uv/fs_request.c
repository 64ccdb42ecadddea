#include "fs_request.h"

#include <assert.h>
#include <rondo/private/guards.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "request.h"

/* Lies over the last private fields. Those before it keep their meaning, for clients that peek. */
typedef struct fs_state {
  rondo_file_op op;
  uv_buf_t few_buffers[2];
} fs_state;

static_assert(offsetof(uv_fs_t, uid) + sizeof(fs_state) <= sizeof(uv_fs_t), "the state fits");
static_assert(sizeof(rondo_stat) == sizeof(uv_stat_t) &&
                  offsetof(rondo_stat, size) == offsetof(uv_stat_t, st_size) &&
                  offsetof(rondo_stat, created) == offsetof(uv_stat_t, st_birthtim),
              "a stat is written straight into the request");
static_assert(sizeof(struct statfs) <= sizeof(uv_stat_t), "and so is a statfs");

static fs_state *state_of(uv_fs_t *request) {
  return (fs_state *)((char *)request + offsetof(uv_fs_t, uid));
}

static bool fills_in_path(const uv_fs_t *request) {
  return request->fs_type == UV_FS_MKDTEMP || request->fs_type == UV_FS_MKSTEMP;
}

static bool owns_path(const uv_fs_t *request) { return request->cb || fills_in_path(request); }

static uv_dirent_t dirent_from(const rondo_dir_entry *entry) {
  static const uv_dirent_type_t types[DT_SOCK + 1] = {
      [DT_REG] = UV_DIRENT_FILE,    [DT_DIR] = UV_DIRENT_DIR,  [DT_LNK] = UV_DIRENT_LINK,
      [DT_FIFO] = UV_DIRENT_FIFO,   [DT_CHR] = UV_DIRENT_CHAR, [DT_BLK] = UV_DIRENT_BLOCK,
      [DT_SOCK] = UV_DIRENT_SOCKET,
  };
  return (uv_dirent_t){entry->name,
                       entry->type <= DT_SOCK ? types[entry->type] : UV_DIRENT_UNKNOWN};
}

/* Results */

/* Converts in place. The field after f_ffree is f_frsize, which older headers call spare. */
static void *publish_statfs(uv_fs_t *request) {
  struct statfs found;
  memcpy(&found, &request->statbuf, sizeof found);
  uint64_t fields[sizeof(uv_statfs_t) / sizeof(uint64_t)] = {
      found.f_type,   found.f_bsize, found.f_blocks, found.f_bfree,
      found.f_bavail, found.f_files, found.f_ffree,  found.f_frsize,
  };
  return memcpy(&request->statbuf, fields, sizeof fields);
}

static void publish_made_path(uv_fs_t *request, char *made) {
  char *path = (char *)request->path;
  if (made) memcpy(path, made, strlen(made));
  if (request->fs_type == UV_FS_MKSTEMP && request->result < 0) *path = '\0';
  free(made);
}

static void publish_dir(uv_fs_t *request, DIR *stream) {
  uv_dir_t *dir = request->ptr = host_calloc(1, sizeof *dir);
  if (dir) {
    dir->dir = stream;
  } else {
    closedir(stream);
    request->result = UV_ENOMEM;
  }
}

static void publish_entries(uv_fs_t *request, const rondo_dir_entry *entries) {
  uv_dir_t *dir = request->ptr;
  for (ssize_t i = 0; i < request->result; i++) dir->dirents[i] = dirent_from(&entries[i]);
}

static void release_buffers(uv_fs_t *request) {
  if (request->bufs && request->bufs != state_of(request)->few_buffers) host_free(request->bufs);
  request->bufs = NULL;
  request->nbufs = 0;
}

static void publish(uv_fs_t *request, int64_t result) {
  rondo_file_op *op = &state_of(request)->op;
  request->result = result;
  release_buffers(request);
  if (fills_in_path(request)) {
    publish_made_path(request, op->out);
    return;
  }
  if (result < 0) return;
  switch (op->action) {
    case RONDO_FILE_STATFS:
      request->ptr = publish_statfs(request);
      break;
    case RONDO_FILE_OPENDIR:
      publish_dir(request, op->dir);
      break;
    case RONDO_FILE_READDIR:
      publish_entries(request, op->out);
      break;
    case RONDO_FILE_CLOSEDIR:
      host_free(request->ptr);
      request->ptr = NULL;
      break;
    default:
      request->ptr = op->out;
  }
}

int uv_fs_scandir_next(uv_fs_t *request, uv_dirent_t *entry) {
  if (request->result < 0) return (int)request->result;
  rondo_dir_entry *entries = request->ptr;
  if (entries && request->nbufs < request->result) {
    *entry = dirent_from(&entries[request->nbufs++]);
    return 0;
  }
  free(entries);
  request->ptr = NULL;
  return UV_EOF;
}

static void release_entries(uv_fs_t *request) {
  uv_dir_t *dir = request->ptr;
  if (request->result <= 0) return;
  for (ssize_t i = 0; dir->dirents && i < request->result; i++) dir->dirents[i].name = NULL;
  free(state_of(request)->op.out);
}

void uv_fs_req_cleanup(uv_fs_t *request) {
  if (!request) return;
  if (request->path && owns_path(request)) host_free((char *)request->path);
  request->path = request->new_path = NULL;
  release_buffers(request);
  if (!request->ptr) return;
  uv_fs_type type = request->fs_type;
  if (type == UV_FS_READDIR) release_entries(request);
  if (type == UV_FS_SCANDIR || type == UV_FS_READLINK || type == UV_FS_REALPATH) free(request->ptr);
  request->ptr = NULL;
}

/* Submitting */

/* Leaves the request fit for uv_fs_req_cleanup, whatever happens next. */
static void begin(uv_loop_t *loop, uv_fs_t *request, uv_fs_type type, uv_fs_cb callback) {
  request->type = UV_FS;
  request->fs_type = type;
  request->loop = loop;
  request->cb = callback;
  request->result = 0;
  request->ptr = NULL;
  request->path = request->new_path = NULL;
  request->bufs = NULL;
}

int fs_refuse(uv_loop_t *loop, uv_fs_t *request, uv_fs_type type, uv_fs_cb callback) {
  if (request) begin(loop, request, type, callback);
  return UV_EINVAL;
}

/* Both paths share one block. */
static int keep_paths(uv_fs_t *request, rondo_file_op *op) {
  if (owns_path(request)) {
    size_t size = strlen(op->path) + 1, to_size = op->to ? strlen(op->to) + 1 : 0;
    char *copy = host_malloc(size + to_size);
    if (!copy) return UV_ENOMEM;
    op->path = memcpy(copy, op->path, size);
    if (op->to) op->to = memcpy(copy + size, op->to, to_size);
  }
  request->path = op->path;
  request->new_path = op->to;
  return 0;
}

static int keep_buffers(uv_fs_t *request, fs_state *state) {
  size_t size = state->op.count * sizeof(uv_buf_t);
  request->bufs = size <= sizeof state->few_buffers ? state->few_buffers : host_malloc(size);
  if (!request->bufs) return UV_ENOMEM;
  request->nbufs = state->op.count;
  state->op.pieces = memcpy(request->bufs, state->op.pieces, size);
  return 0;
}

static void work(void *job) { rondo_file_work(&state_of(job_request(job))->op); }

static void done(void *job, int status) {
  uv_fs_t *request = job_request(job);
  publish(request, rondo_file_end(inner_loop(request->loop), &state_of(request)->op, status));
  NAME_CALLBACK(request, request->cb);
  request->cb(request);
}

static int start(uv_fs_t *request) {
  fs_state *state = state_of(request);
  bool has_buffers = request->fs_type == UV_FS_READ || request->fs_type == UV_FS_WRITE;
  int status = has_buffers ? keep_buffers(request, state) : 0;
  if (!status)
    status =
        rondo_file_start(inner_loop(request->loop), request_job(request), &state->op, work, done);
  if (status) uv_fs_req_cleanup(request);
  return status;
}

/* Node makes some of the others from V8's fast calls and finalizers, where no stack may be read. */
static bool may_be_sampled(uv_fs_type type) {
  return type == UV_FS_OPEN || type == UV_FS_READ || type == UV_FS_WRITE || type == UV_FS_FSYNC ||
         type == UV_FS_FDATASYNC || type == UV_FS_COPYFILE || type == UV_FS_SCANDIR;
}

static int64_t run_watched(rondo_file_op *op) {
  rondo_time began = rondo_blocking_call_begin();
  int64_t result = rondo_file_run(op);
  if (began) rondo_blocking_call_end(began);
  return result;
}

int fs_submit(uv_loop_t *loop, uv_fs_t *request, uv_fs_type type, uv_fs_cb callback, uv_dir_t *dir,
              const rondo_file_op *wanted) {
  if (!request || (callback && !loop)) return fs_refuse(loop, request, type, callback);
  rondo_batch_flush();
  begin(loop, request, type, callback);
  rondo_file_op *op = memcpy(&state_of(request)->op, wanted, sizeof *wanted);
  request->ptr = dir;
  request->file = op->fd;
  request->flags = op->flags;
  request->mode = op->mode;
  request->off = op->offset;
  if (op->action == RONDO_FILE_STAT || op->action == RONDO_FILE_STATFS) op->out = &request->statbuf;
  if (op->path && keep_paths(request, op)) return UV_ENOMEM;
  if (callback) return start(request);
  publish(request, may_be_sampled(type) ? run_watched(op) : rondo_file_run(op));
  return (int)request->result;
}
