/* starter CMD...: runs a command as its child, as a shell does. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  int status = 0;
  if (fork() > 0) return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  execvp(argv[1], argv + 1);
  perror(argv[1]);
  return 127;
}
