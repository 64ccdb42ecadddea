#include "frames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOCATED_SIZE = 8192 };

frame_owner owner_of_file(const char *path) {
  if (strncmp(path, "node:", strlen("node:")) == 0 || strstr(path, "]-wrapper") ||
      strstr(path, "/agent/guards/") || strstr(path, "/agent/shared/") ||
      strstr(path, "/agent/agent.js"))
    return OF_NODE;
  return strstr(path, "node_modules/") ? OF_PACKAGE : OF_PROJECT;
}

void frames_add(char *stack, size_t size, const char *function, const position *at) {
  size_t used = strlen(stack);
  bool named = *function;
  int length = snprintf(stack + used, size - used, "%s%s%s:%d:%d%s\n", function, named ? " (" : "",
                        at->file, at->line, at->column, named ? ")" : "");
  if ((size_t)length >= size - used) stack[used] = '\0';
}

/* Cuts `line` down to its function's name. False, with no change, if it has no place. */
static bool parse(char *line, position *at) {
  char *column = strrchr(line, ':');
  char *number = column ? memrchr(line, ':', (size_t)(column - line)) : NULL;
  if (!number) return false;
  char *open = strchr(column, ')') ? strstr(line, " (") : NULL, *file = open ? open + 2 : line;
  snprintf(at->file, sizeof at->file, "%.*s", (int)(number - file), file);
  at->line = (int)strtol(number + 1, NULL, 10);
  at->column = (int)strtol(column + 1, NULL, 10);
  *(open ? open : line) = '\0';
  return true;
}

char *frames_locate(const char *stack) {
  char *lines = strdup(stack), *text = calloc(1, LOCATED_SIZE), *rest = NULL;
  size_t last_foreign = 0;
  bool has_project = false;
  for (char *line = lines && text ? strtok_r(lines, "\n", &rest) : NULL; line;
       line = strtok_r(NULL, "\n", &rest)) {
    position at;
    size_t used = strlen(text);
    if (!parse(line, &at)) {
      snprintf(text + used, LOCATED_SIZE - used, "%s\n", line);
      continue;
    }
    source_map_apply(&at);
    bool is_project = owner_of_file(at.file) == OF_PROJECT;
    if (is_project && !has_project) memmove(text, text + last_foreign, used - last_foreign + 1);
    if (is_project || !has_project) frames_add(text, LOCATED_SIZE, line, &at);
    has_project |= is_project;
    last_foreign = used;
  }
  free(lines);
  char *fitted = text ? strdup(text) : NULL;
  free(text);
  return fitted;
}
