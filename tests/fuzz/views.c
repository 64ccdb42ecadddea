#include "views.h"

#include <stdlib.h>
#include <string.h>

#include "cli/installation.h"
#include "cli/trace/file_view.h"
#include "cli/trace/saved.h"
#include "cli/trace/terminal_view.h"
#include "fuzzer.h"
#include "served_file.h"

#define PAGE_START "<script type=\"application/octet-stream\" id=\"trace\">"

typedef struct written {
  char *bytes;
  size_t size;
} written;

static written terminal, json, page;
static FILE *terminal_file;

int installation_find(const char *name, char path[PATH_MAX]) {
  (void)name;
  snprintf(path, PATH_MAX, "page");
  return 0;
}

/* The linker sends the file views' fopen here. */
FILE *__wrap_fopen(const char *path, const char *mode) {
  FILE *__real_fopen(const char *, const char *);
  written *to = strcmp(path, "view.json") == 0   ? &json
                : strcmp(path, "view.html") == 0 ? &page
                                                 : NULL;
  return to ? open_memstream(&to->bytes, &to->size) : __real_fopen(path, mode);
}

sink *views_create(bool shows_internal) {
  serve_file("page", PAGE_START, strlen(PAGE_START));
  terminal_file = open_memstream(&terminal.bytes, &terminal.size);
  sink *first = terminal_view_create(terminal_file, shows_internal, false);
  first->next = file_view_create("view.json");
  first->next->next = file_view_create("view.html");
  return first;
}

void views_check(void) {
  fclose(terminal_file);
  assert(strlen(terminal.bytes) == terminal.size && !strpbrk(terminal.bytes, "\a\b\r\033\177"));
  assert(!memchr(page.bytes + 1, '<', page.size - 1));
  saved_trace saved;
  serve_file(SERVED_TRACE, json.bytes, json.size);
  assert(saved_open(&saved, SERVED_TRACE) == 0);
  saved_close(&saved);
  free(terminal.bytes);
  free(json.bytes);
  free(page.bytes);
}
