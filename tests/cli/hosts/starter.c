/* starter CMD...: runs a command as its child, as a shell does. With STARTER_SPAWNS set, it
 * does so as make does. */
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  int status = 0;
  bool spawned = getenv("STARTER_SPAWNS") &&
                 !posix_spawnp(&(pid_t){0}, argv[1], NULL, NULL, argv + 1, environ);
  if (spawned || fork() > 0)
    return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  execvp(argv[1], argv + 1);
  perror(argv[1]);
  return 127;
}
