#include "temp_dir.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "test.h"

/* Not $TMPDIR, which may be too long for the path of a Unix socket. */
static char directory[] = "/tmp/rondo-test-XXXXXX";
static pid_t owner;
static char **paths;
static size_t path_count;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

static void remove_directory(void) {
  if (owner == getpid()) nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *temp_dir(void) {
  if (owner) return directory;
  assert_non_null(mkdtemp(directory));
  owner = getpid();
  atexit(remove_directory);
  return directory;
}

const char *temp_path(const char *name) {
  paths = reallocarray(paths, path_count + 1, sizeof *paths);
  assert_non_null(paths);
  assert_ok(asprintf(&paths[path_count], "%s/%s", temp_dir(), name));
  return paths[path_count++];
}

const char *temp_file(const char *name, const char *contents) {
  const char *path = temp_path(name);
  FILE *file = fopen(path, "we");
  assert_non_null(file);
  assert_ok(fputs(contents, file));
  assert_ok(fclose(file));
  return path;
}
