/* The list of noted files only grows, at its head, and is read without a lock. So JavaScript's
 * thread never waits for one that is reading a map, under `loading`. */
#include "source_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mappings.h"

enum { LARGEST_MAP = 128 << 20 };

typedef struct noted_file {
  struct noted_file *next;
  char *url;       /* NULL once the map has been read */
  char *map_path;  /* its sources are relative to this */
  mappings *found; /* or NULL */
  char path[];
} noted_file;

static _Atomic(noted_file *) noted; /* it only grows, and the swap publishes each node */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static noted_file *find(const char *path) {
  noted_file *it = noted;
  while (it && strcmp(it->path, path) != 0) it = it->next;
  return it;
}

bool source_map_is_noted(const char *file) { return find(file) != NULL; }

void source_map_note(const char *file, char *url) {
  noted_file *it = calloc(1, sizeof *it + strlen(file) + 1);
  if (!it) {
    free(url);
    return;
  }
  strcpy(it->path, file);
  it->url = url;
  it->next = noted;
  while (!atomic_compare_exchange_weak(&noted, &it->next, it)) continue;
}

static void percent_decode(const char *from, char *to) {
  for (; *from; from++) {
    bool escaped = *from == '%' && isxdigit(from[1]) && isxdigit(from[2]);
    *to++ = (char)(escaped ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from);
    if (escaped) from += 2;
  }
  *to = '\0';
}

static void base64_decode(const char *from, char *to) {
  unsigned bits = 0, count = 0;
  for (int digit = 0; (digit = base64_digit(*from)) >= 0; from++) {
    bits = (bits << 6 | (unsigned)digit) & 0xffff;
    if ((count += 6) >= 8) *to++ = (char)(bits >> (count -= 8));
  }
  *to = '\0';
}

void url_to_path(char *text) {
  if (strncmp(text, "file:///", strlen("file:///")) == 0)
    percent_decode(text + strlen("file://"), text);
}

/* Takes "." and ".." out of a path, in place. */
static void normalize(char *path) {
  char *start = path + (*path == '/'), *end = start;
  for (const char *part = start; *part;) {
    size_t length = strcspn(part, "/"), with_slash = length + (part[length] == '/');
    if (length == 2 && strncmp(part, "..", 2) == 0 && end > start) {
      for (end--; end > start && end[-1] != '/';) end--;
    } else if (length > 1 || (length && *part != '.')) {
      end = (char *)memmove(end, part, with_slash) + with_slash;
    }
    part += with_slash;
  }
  *end = '\0';
}

/* A source of webpack's, as in webpack://app/./src/a.ts, is relative to a root that it does not
 * name. */
static void resolve(const char *beside, const char *name, char *path, size_t size) {
  const char *scheme_end = strstr(name, "://"), *slash = strrchr(beside, '/');
  const char *bundled = scheme_end && scheme_end[3] != '/' ? strchr(scheme_end + 3, '/') : NULL;
  if (scheme_end && !bundled && strncmp(name, "file:", strlen("file:")) != 0)
    bundled = scheme_end + 3;
  if (bundled) name = bundled + strspn(bundled, "/");
  int directory = scheme_end || *name == '/' || !slash ? 0 : (int)(slash + 1 - beside);
  snprintf(path, size, "%.*s%s", directory, beside, name);
  url_to_path(path);
  normalize(path);
}

static char *read_file(const char *path) {
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return NULL;
  struct stat status;
  bool is_usable = !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size <= LARGEST_MAP;
  char *text = is_usable ? calloc(1, (size_t)status.st_size + 1) : NULL;
  if (text && read(fd, text, (size_t)status.st_size) < 0) *text = '\0';
  close(fd);
  return text;
}

static void load(noted_file *it) {
  char path[sizeof((position *)0)->file], *text = it->url;
  const char *comma = strncmp(text, "data:", strlen("data:")) == 0 ? strchr(text, ',') : NULL;
  if (comma) {
    bool is_base64 = memmem(text, (size_t)(comma - text), ";base64", strlen(";base64")) != NULL;
    (is_base64 ? base64_decode : percent_decode)(comma + 1, text);
  } else {
    if (!strstr(text, "://")) percent_decode(text, text);
    resolve(it->path, text, path, sizeof path);
    free(text);
    text = read_file(path);
  }
  it->url = NULL;
  it->map_path = strdup(comma ? it->path : path);
  if (text && it->map_path) it->found = mappings_parse(text);
  free(text);
}

void source_map_apply(position *at) {
  noted_file *it = find(at->file);
  if (!it) return;
  pthread_mutex_lock(&loading);
  if (it->url) load(it);
  pthread_mutex_unlock(&loading);
  mapping found = it->found ? mappings_find(it->found, at->line - 1, at->column - 1) : (mapping){0};
  if (!found.source) return;
  position original = {.line = found.line + 1, .column = found.column + 1};
  resolve(it->map_path, found.source, original.file, sizeof original.file);
  /* Many a package has maps without their sources. Its own line is then of more use. */
  if (!strstr(at->file, "/node_modules/") || access(original.file, F_OK) == 0) *at = original;
}
