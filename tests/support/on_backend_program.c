/* on_backend_program uring|epoll CMD...: runs a test on one back end, or skips it. */
#include <rondo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SKIPPED = 77 };

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  int error = strcmp(argv[1], "uring") == 0 ? rondo_backend_probe(RONDO_BACKEND_URING) : 0;
  if (error) {
    printf("skipped: the kernel refuses io_uring (%s)\n", strerror(-error));
    return SKIPPED;
  }
  setenv("RONDO_BACKEND", argv[1], 1);
  execvp(argv[2], argv + 2);
  perror(argv[2]);
  return 1;
}
