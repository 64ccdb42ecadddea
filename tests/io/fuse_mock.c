#include "fuse_mock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/test.h"

enum { FILE_NODE = 2, FILE_SIZE = sizeof FUSE_MOCK_TEXT - 1 };

typedef struct request {
  struct fuse_in_header header;
  union {
    struct fuse_read_in read;
    char name[FUSE_MIN_READ_BUFFER];
  };
} request;

static int device;

static void reply(const request *in, int error, const void *body, size_t size) {
  struct fuse_out_header header = {sizeof header + size, error, in->header.unique};
  (void)!writev(device, (struct iovec[]){{&header, sizeof header}, {(void *)body, size}}, 2);
}

#define REPLY(in, type, ...) reply(in, 0, &(struct type){__VA_ARGS__}, sizeof(struct type))

static struct fuse_attr attributes(uint64_t node) {
  unsigned type = node == FILE_NODE ? S_IFREG : S_IFDIR;
  return (struct fuse_attr){.ino = node, .size = FILE_SIZE, .mode = type | 0555, .nlink = 1};
}

static void answer(const request *in, unsigned valid) {
  switch (in->header.opcode) {
    case FUSE_INIT:
      REPLY(in, fuse_init_out, .major = FUSE_KERNEL_VERSION, .minor = FUSE_KERNEL_MINOR_VERSION);
      break;
    case FUSE_LOOKUP:
      REPLY(in, fuse_entry_out, .nodeid = strcmp(in->name, "file") ? 0 : FILE_NODE,
            .entry_valid = valid, .attr_valid = valid, .attr = attributes(FILE_NODE));
      break;
    case FUSE_GETATTR:
      REPLY(in, fuse_attr_out, .attr_valid = valid, .attr = attributes(in->header.nodeid));
      break;
    case FUSE_OPEN:
      REPLY(in, fuse_open_out, .open_flags = valid ? FOPEN_KEEP_CACHE : 0);
      break;
    case FUSE_READ:
      reply(in, 0, FUSE_MOCK_TEXT, in->read.offset ? 0 : FILE_SIZE);
      break;
    case FUSE_STATFS:
      REPLY(in, fuse_statfs_out, .st = {.bsize = 4096});
      break;
    case FUSE_ACCESS:
    case FUSE_FLUSH:
    case FUSE_RELEASE:
      reply(in, 0, NULL, 0);
      break;
    default:
      reply(in, -ENOSYS, NULL, 0);
  }
}

fuse_counts *fuse_mock_mount(const char *path, unsigned valid_seconds) {
  fuse_counts *counts =
      mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  device = open("/dev/fuse", O_RDWR);
  assert_ok(device);
  char options[100];
  (void)snprintf(options, sizeof options, "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
  assert_ok(mount("mock", path, "fuse", MS_NOSUID | MS_NODEV, options));
  uint32_t mounter = gettid();
  if (fork()) {
    close(device);
    return counts;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (request in; read(device, &in, sizeof in) > 0;) {
    if (in.header.opcode != FUSE_INIT)
      ++*(in.header.pid == mounter ? &counts->from_mounter : &counts->from_others);
    answer(&in, valid_seconds);
  }
  _exit(0);
}
