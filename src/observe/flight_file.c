#include "observe/flight_file.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For each reason, so that a night of stalls pushes out no crash. */
enum { KEPT_FILES = 8 };

#define UNFINISHED ".part"
#define TWO_DIGITS "[0-9][0-9]"
#define DATE_PATTERN TWO_DIGITS TWO_DIGITS "-" TWO_DIGITS "-" TWO_DIGITS "T" TWO_DIGITS "-*Z"

/* Names sort by their time. They have no colon, which some file systems and scp refuse. */
static int name_file(const char *directory, const flight_occasion *occasion, char path[PATH_MAX]) {
  if (snprintf(path, PATH_MAX, "%s/%s-%d-%s.json", directory, occasion->date, getpid(),
               occasion->reason) >= PATH_MAX)
    return -ENAMETOOLONG;
  for (char *colon = path + strlen(directory); (colon = strchr(colon, ':'));) *colon = '-';
  return 0;
}

static int write_file(const char *path, const flight_occasion *occasion) {
  FILE *out = fopen(path, "wxe");
  if (!out) return -errno;
  flight_trace_write(out, occasion);
  int error = fflush(out) || ferror(out) ? -(errno ? errno : EIO) : 0;
  return fclose(out) && !error ? -errno : error;
}

static int is_dated(const struct dirent *entry) {
  return !fnmatch(DATE_PATTERN "-[0-9]*", entry->d_name, 0);
}

/* Those that a killed process has left unfinished count too. The newest stays, whatever the clock
 * says. */
static void remove_oldest(const char *directory, const char *reason, const char *newest) {
  char pattern[128], path[PATH_MAX + NAME_MAX + 1];
  struct dirent **entries = NULL;
  int count = scandir(directory, &entries, is_dated, alphasort), kept = 1;
  while (count-- > 0) {
    const char *name = entries[count]->d_name;
    const char *ending = strstr(name, UNFINISHED) ? UNFINISHED : "";
    snprintf(pattern, sizeof pattern, "*-%s.json%s", reason, ending);
    snprintf(path, sizeof path, "%s/%s", directory, name);
    if (!fnmatch(pattern, name, 0) && strcmp(path, newest) != 0 && ++kept > KEPT_FILES)
      unlink(path);
    free(entries[count]);
  }
  free(entries);
}

int flight_file_save(const char *directory, const flight_occasion *occasion, char path[PATH_MAX]) {
  int error = *path ? 0 : name_file(directory, occasion, path);
  if (error) return error;
  char unfinished[PATH_MAX + sizeof UNFINISHED];
  snprintf(unfinished, sizeof unfinished, "%s" UNFINISHED, path);
  mkdir(directory, 0777); /* It may have been cleared away. */
  error = write_file(unfinished, occasion);
  if (!error && rename(unfinished, path) != 0) error = -errno;
  if (error)
    unlink(unfinished);
  else
    remove_oldest(directory, occasion->reason, path);
  return error;
}
