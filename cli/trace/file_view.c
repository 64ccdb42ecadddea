#include "file_view.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../installation.h"
#include "../mapped_file.h"
#include "../message.h"
#include "fields.h"
#include "growth.h"
#include "packing.h"

#define PAGE_FILE "trace-page.html"
#define TRACE_ELEMENT "<script type=\"application/octet-stream\" id=\"trace\">"

typedef struct file_view {
  sink sink;
  const char *path;
  FILE *file;
  int error;
  mapped_file page;      /* empty for JSON */
  const char *page_rest; /* what follows the trace */
  packer *packer;        /* of the page */
  bool has_events;
} file_view;

static bool ends_with(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, ending) == 0;
}

static bool is_page(const char *path) {
  return ends_with(path, ".html") || ends_with(path, ".htm");
}

/* Gives where the trace goes in it, or NULL after saying why. */
static const char *map_page(mapped_file *page) {
  char path[PATH_MAX];
  if (installation_find(PAGE_FILE, path) != 0) return NULL;
  const char *element = file_map(page, path)
                            ? memmem(page->bytes, page->size, TRACE_ELEMENT, strlen(TRACE_ELEMENT))
                            : NULL;
  if (!element) complain(0, "%s is damaged; install rondo again", path);
  return element ? element + strlen(TRACE_ELEMENT) : NULL;
}

int file_view_check(const char *path) {
  if (!is_page(path) && !ends_with(path, ".json"))
    return complain(EXIT_USAGE, "cannot tell what to write to %s; end the name in .json or .html",
                    path);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd >= 0)
    unlink(path);
  else if (errno == EEXIST)
    fd = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
  if (fd < 0)
    return complain(EXIT_USAGE, "cannot write %s: %s; give -o another path", path, strerror(errno));
  close(fd);
  mapped_file page = {0};
  bool usable = !is_page(path) || map_page(&page);
  file_unmap(&page);
  return usable ? 0 : EXIT_OWN_FAILURE;
}

static void write_bytes(void *context, const char *bytes, size_t size) {
  file_view *view = context;
  if (!view->error && size && fwrite_unlocked(bytes, size, 1, view->file) != 1) view->error = errno;
}

static void write_text(file_view *view, const char *text) { write_bytes(view, text, strlen(text)); }

static int write_json_piece(const char *bytes, size_t size, void *context) {
  write_bytes(context, bytes, size);
  return ((file_view *)context)->error;
}

/* Jansson's pieces are a few bytes each, so an event of the usual size is gathered first. */
static void write_json(file_view *view, const json_t *value) {
  const size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(15);
  char text[4096];
  size_t size = json_dumpb(value, text, sizeof text, flags);
  if (size <= sizeof text)
    write_bytes(view, text, size);
  else
    json_dump_callback(value, write_json_piece, view, flags);
}

static void on_json_event(sink *self, const json_t *event) {
  file_view *view = (file_view *)self;
  write_text(view, view->has_events ? ",\n" : "\n");
  write_json(view, event);
  view->has_events = true;
}

static int close_view(file_view *view) {
  if (view->file && fclose(view->file) != 0 && !view->error) view->error = errno;
  int status = view->error ? complain(EXIT_OWN_FAILURE, "cannot write %s: %s", view->path,
                                      strerror(view->error))
                           : 0;
  file_unmap(&view->page);
  free(view);
  return status;
}

static int finish_json(sink *self, const json_t *about) {
  file_view *view = (file_view *)self;
  write_text(view, "\n],\n\"displayTimeUnit\":\"ms\",\n\"rondo\":");
  write_json(view, about);
  write_text(view, "}\n");
  return close_view(view);
}

static void begin_json(file_view *view) {
  view->sink =
      (sink){.event = on_json_event, .finish = finish_json, .needs = NEEDS_PHASES | NEEDS_FLOWS};
  write_text(view, "{\"traceEvents\":[");
}

static void on_page_event(sink *self, const json_t *event) {
  packer_add(((file_view *)self)->packer, event);
}

static int finish_page(sink *self, const json_t *about) {
  file_view *view = (file_view *)self;
  packer_finish(view->packer, about);
  if (view->page_rest)
    write_bytes(view, view->page_rest,
                (size_t)(view->page.bytes + view->page.size - view->page_rest));
  return close_view(view);
}

static void begin_page(file_view *view) {
  view->sink = (sink){.event = on_page_event, .finish = finish_page};
  view->packer = packer_create(write_bytes, view);
  view->page_rest = map_page(&view->page);
  if (view->page_rest)
    write_bytes(view, view->page.bytes, (size_t)(view->page_rest - view->page.bytes));
  else if (!view->error)
    view->error = ENOENT;
}

sink *file_view_create(const char *path) {
  file_view *view = grown(NULL, &(size_t){0}, 1, sizeof *view);
  *view = (file_view){.path = path, .file = fopen(path, "we")};
  if (!view->file) view->error = errno;
  (is_page(path) ? begin_page : begin_json)(view);
  return &view->sink;
}
