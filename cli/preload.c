#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "message.h"

#define SEPARATORS " :"

/* The dynamic linker splits the list at these, expands $LIB and the like, and knows no quoting. */
static bool is_listable(const char *path) {
  return path[0] == '/' && !strpbrk(path, SEPARATORS "$");
}

/* Whoever can write to the directory chooses the code that is loaded. Others may read it, because a
 * child may change its user. */
static bool make_own_directory(const char *path) {
  if (mkdir(path, 0755) == 0) return chmod(path, 0755) == 0;
  struct stat status;
  if (errno != EEXIST || lstat(path, &status) != 0) return false;
  errno = EPERM;
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 022);
}

static uint64_t hash_of(const char *text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  return hash;
}

/* Gives the library a second name, which stays for children that outlive the command. */
static int make_listable_link(const char *library, char link[PATH_MAX]) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !is_listable(parent) || strlen(parent) > PATH_MAX / 2) parent = "/tmp";
  int length = snprintf(link, PATH_MAX, "%s/rondo-%u", parent, geteuid());
  if (make_own_directory(link)) {
    snprintf(link + length, PATH_MAX - length, "/%016" PRIx64 "-%s", hash_of(library),
             basename(library));
    if (symlink(library, link) == 0 || errno == EEXIST) return 0;
  }
  return complain(
      EXIT_OWN_FAILURE,
      "LD_PRELOAD cannot hold the path %s, and %s cannot be used for a link to it (%s); "
      "set TMPDIR to a directory of your own",
      library, link, strerror(errno));
}

static bool is_ours(const char *entry, size_t length, const char *file) {
  return memmem(entry, length, file, strlen(file)) ||
         (length == strlen(SANITIZER_RUNTIME) && memcmp(entry, SANITIZER_RUNTIME, length) == 0);
}

static void write_list(FILE *list, const char *library) {
  /* The runtime of a sanitizer build must come before everything else. */
  if (*SANITIZER_RUNTIME) fputs(SANITIZER_RUNTIME ":", list);
  const char *entry = getenv("LD_PRELOAD");
  while (entry && *(entry += strspn(entry, SEPARATORS))) {
    size_t length = strcspn(entry, SEPARATORS);
    if (!is_ours(entry, length, strstr(basename(library), "librondo")))
      fprintf(list, "%.*s:", (int)length, entry);
    entry += length;
  }
  fputs(library, list);
}

int preload_library(const char *library) {
  char link[PATH_MAX];
  if (!is_listable(library)) {
    int status = make_listable_link(library, link);
    if (status) return status;
    library = link;
  }
  char *text = NULL;
  size_t size = 0;
  FILE *list = open_memstream(&text, &size);
  if (list) write_list(list, library);
  bool done = list && fclose(list) == 0 && setenv("LD_PRELOAD", text, 1) == 0;
  free(text);
  return done ? 0 : complain(EXIT_OWN_FAILURE, "cannot set LD_PRELOAD: %s", strerror(errno));
}
