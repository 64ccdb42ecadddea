#include "libraries.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/survey.h"
#include "installation.h"
#include "mapped_file.h"

static bool is_host(const char *path) {
  mapped_file file;
  elf_image image;
  bool result = !strstr(basename(path), LAYER_FILE) && file_map(&file, path);
  if (!result) return false;
  result = elf_from_file(&image, file.bytes, file.size) == ELF_OK && exports_libuv(&image);
  file_unmap(&file);
  return result;
}

/* A line is "\tNAME => PATH (ADDRESS)", or "\tPATH (ADDRESS)". */
static const char *path_in(char *line) {
  char *address = strrchr(line, '(');
  if (!address || address == line) return NULL;
  address[-1] = '\0';
  const char *arrow = strstr(line, " => ");
  return arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
}

/* Asks the machine's dynamic linker, not the one that the program names, which could be anything.
 * Gives its id, or 0. */
static pid_t start_listing(char *binary, int output) {
  char *argv[] = {OWN_LINKER, "--list", binary, NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t linker = 0;
  int error = posix_spawn(&linker, argv[0], &actions, NULL, argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error ? 0 : linker;
}

bool libraries_find_libuv(const char *binary, char path[PATH_MAX]) {
  char resolved[PATH_MAX]; /* $ORIGIN is the directory of the file, not of a link to it */
  int ends[2];
  if (!realpath(binary, resolved) || pipe2(ends, O_CLOEXEC) != 0) return false;
  pid_t linker = start_listing(resolved, ends[1]);
  close(ends[1]);

  bool found = false;
  char line[2 * PATH_MAX];
  FILE *listing = fdopen(ends[0], "r");
  while (listing && fgets(line, sizeof line, listing)) {
    const char *library = found ? NULL : path_in(line);
    if (library && is_host(library)) found = realpath(library, path);
  }
  listing ? fclose(listing) : close(ends[0]);
  if (linker) waitpid(linker, NULL, 0);
  return found;
}
