#include "records.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../agent.h"
#include "../message.h"
#include "../trace/fields.h"
#include "../trace/growth.h"

int tests_follow(void) {
  char root[PATH_MAX];
  /* rondo may itself have been started by a test that another rondo follows. */
  unsetenv("RONDO_IN_TEST");
  unsetenv("RONDO_TEST_RECORDS");
  if (!getcwd(root, sizeof root))
    return complain(EXIT_OWN_FAILURE, "cannot name this directory: %s", strerror(errno));
  return setenv("RONDO_TEST_ROOT", root, 1) == 0 ? agent_enable("runners") : environment_failure();
}

int tests_choose(const json_t *ids) {
  char *text = json_array_size(ids) ? json_dumps(ids, JSON_COMPACT) : NULL;
  int failed = text ? setenv("RONDO_TESTS", text, 1) : unsetenv("RONDO_TESTS");
  free(text);
  return failed ? environment_failure() : 0;
}

int records_create(char **path) {
  const char *parent = getenv("TMPDIR");
  if (!parent || parent[0] != '/') parent = "/tmp";
  *path = grown(NULL, &(size_t){0}, PATH_MAX, 1);
  snprintf(*path, PATH_MAX, "%s/rondo-tests-XXXXXX", parent);
  int fd = mkstemp(*path);
  if (fd >= 0) {
    close(fd);
    return setenv("RONDO_TEST_RECORDS", *path, 1) == 0 ? 0 : environment_failure();
  }
  int error = errno;
  free(*path);
  *path = NULL;
  return complain(EXIT_OWN_FAILURE, "cannot make a file for the results in %s: %s; set TMPDIR",
                  parent, strerror(error));
}

json_t *records_take(char *path) {
  json_t *records = json_array();
  FILE *file = path ? fopen(path, "re") : NULL;
  char *line = NULL;
  size_t capacity = 0;
  while (file && getline(&line, &capacity, file) > 0)
    json_array_append_new(records, json_loads(line, JSON_ALLOW_NUL, NULL));
  if (file) fclose(file);
  if (path) unlink(path);
  free(line);
  free(path);
  return records;
}

char *record_id(const json_t *record) {
  const char *file = text_field(record, "file"), *name = text_field(record, "name");
  size_t size = strlen(file) + strlen(" > ") + strlen(name) + 1;
  char *id = grown(NULL, &(size_t){0}, size, 1);
  snprintf(id, size, "%s%s%s", file, *file && *name ? " > " : "", name);
  return id;
}

bool id_contains(const char *outer, const char *inner) {
  size_t length = strlen(outer);
  return strncmp(inner, outer, length) == 0 &&
         (!inner[length] || strncmp(inner + length, " > ", strlen(" > ")) == 0);
}

const char *records_runner(const json_t *records) {
  size_t i = 0;
  const json_t *record = NULL;
  json_array_foreach(records, i, record) if (field_is(record, "event", "runner")) return text_field(
      record, "runner");
  return NULL;
}
