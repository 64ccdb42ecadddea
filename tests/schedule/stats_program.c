/* Starts as many stats as its argument says, and prints the order in which they end. */
#include <rondo.h>
#include <stdio.h>
#include <stdlib.h>

static void on_stat(void *letter, int status, const rondo_stat *stat) {
  (void)status, (void)stat;
  putchar(*(const char *)letter);
}

int main(int argc, char **argv) {
  static char letters[] = "abcdefgh";
  rondo_loop *loop = NULL;
  if (argc != 2 || rondo_loop_create(&loop, NULL) < 0) return 2;
  for (long i = 0; i < strtol(argv[1], NULL, 10) && letters[i]; i++)
    rondo_file_stat(loop, argv[0], 0, on_stat, &letters[i]);
  rondo_run(loop);
  rondo_loop_destroy(loop);
  return 0;
}
