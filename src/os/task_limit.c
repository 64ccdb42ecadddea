#include "os/task_limit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static bool pids_max_is_below(const char *root, const char *group, unsigned long count) {
  char path[PATH_MAX], text[24] = "", *end;
  if (snprintf(path, sizeof path, "%s%s/pids.max", root, group) >= PATH_MAX) return false;
  FILE *file = fopen(path, "re");
  if (!file) return false;
  (void)!fgets(text, sizeof text, file);
  (void)fclose(file);
  return strtoul(text, &end, 10) < count && end != text;
}

/* `line` is from /proc/self/cgroup. The limits of a group's parents hold for it too. */
static bool group_limit_is_below(char *line, unsigned long count) {
  const char *root = strncmp(line, "0::", 3) == 0 ? "/sys/fs/cgroup"
                     : strstr(line, ":pids:")     ? "/sys/fs/cgroup/pids"
                                                  : NULL;
  char *group = strchr(line, '/');
  if (!root || !group) return false;
  for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
    *end = '\0';
    if (pids_max_is_below(root, group, count)) return true;
  }
  return false;
}

bool task_limit_is_below(unsigned long count) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NPROC, &limit) == 0 && limit.rlim_cur < count) return true;
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups) return false;
  bool below = false;
  for (char line[PATH_MAX]; !below && fgets(line, sizeof line, groups);)
    below = group_limit_is_below(line, count);
  (void)fclose(groups);
  return below;
}
