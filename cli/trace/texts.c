#include "texts.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fields.h"
#include "growth.h"
#include "symbols.h"

enum { MAX_SOURCE_MIB = 2, MAX_SOURCES_MIB = 32 };

typedef struct text_entry {
  json_t *name;
  json_t *full_place, *place, *project_place;
  bool is_rondo;
} text_entry;

void texts_init(texts *texts, json_t *about) {
  *texts = (struct texts){.about = about, .symbols = json_object(), .files = json_object()};
}

static void unload(texts *texts) {
  for (size_t id = 0; id < texts->count; id++) {
    json_decref(texts->entries[id].name);
    json_decref(texts->entries[id].full_place);
    json_decref(texts->entries[id].place);
    json_decref(texts->entries[id].project_place);
  }
  free(texts->entries);
  texts->entries = NULL;
  texts->count = 0;
}

void texts_destroy(texts *texts) {
  unload(texts);
  json_decref(texts->symbols);
  json_decref(texts->files);
}

static void load_text(texts *texts, const rondo_record *record) {
  if (!record->id || record->id > texts->recording->header.size / sizeof *record) return;
  texts->entries = grown(texts->entries, &texts->count, (size_t)record->id + 1, sizeof(text_entry));
  text_entry *entry = &texts->entries[record->id];
  if (entry->name) return;
  if (record->type == RONDO_RECORD_TEXT) {
    entry->name = text_from_bytes(record_bytes(record), record->value);
    entry->full_place = json_incref(entry->name);
    return;
  }
  code_meaning meaning = symbols_explain(texts->symbols, texts->recording, record);
  entry->name = json_string(meaning.function ? meaning.function : "");
  entry->full_place = json_string(meaning.place);
  entry->is_rondo = meaning.is_rondo;
}

/* What lies under the working directory is named from there. */
static const char *shortened(const char *path) {
  char here[PATH_MAX];
  size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
  return length && strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1
                                                                           : path;
}

static void keep_source(texts *texts, const char *path, const char *bytes, size_t size) {
  if (size > (size_t)MAX_SOURCE_MIB << 20) {
    leave_out(texts->about, "The text of %s is over %d MiB.", shortened(path), MAX_SOURCE_MIB);
  } else if (texts->source_bytes + size > (size_t)MAX_SOURCES_MIB << 20) {
    leave_out(texts->about, "Some sources are past the limit of %d MiB.", MAX_SOURCES_MIB);
  } else {
    texts->source_bytes += size;
    json_object_set_new(json_object_get(texts->about, "sources"), shortened(path),
                        text_from_bytes(bytes, size));
  }
}

static bool is_new_file(texts *texts, const char *path) {
  return !json_object_get(texts->files, path) &&
         json_object_set_new(texts->files, path, json_true()) == 0;
}

static void load_source(texts *texts, const rondo_record *record) {
  const char *name = json_string_value(texts_name(texts, record->name));
  if (name && is_new_file(texts, name))
    keep_source(texts, name, record_bytes(record), record->value);
}

void texts_load(texts *texts, const recording *from) {
  unload(texts);
  texts->recording = from;
  if (!from->has_engine) symbols_look_up(texts->symbols, from, texts->about);
  for (const rondo_record *record = NULL; (record = recording_next(from, record));) {
    bool is_code = record->type == RONDO_RECORD_CODE && !from->has_engine;
    if (record->type == RONDO_RECORD_TEXT || is_code) load_text(texts, record);
    if (record->type == RONDO_RECORD_SOURCE) load_source(texts, record);
  }
}

json_t *texts_name(texts *texts, uint32_t id) {
  return id < texts->count ? texts->entries[id].name : NULL;
}

bool texts_is_rondo(const texts *texts, uint32_t id) {
  return id < texts->count && texts->entries[id].is_rondo;
}

/* Also keeps the text of its file. */
static json_t *shown_place(texts *texts, const char *place) {
  const char *colon = strrchr(place, ':');
  char *path = colon && place[0] == '/' ? strndup(place, (size_t)(colon - place)) : NULL;
  struct stat status;
  mapped_file file;
  if (path && is_new_file(texts, path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
      file_map(&file, path)) {
    keep_source(texts, path, file.bytes, file.size);
    file_unmap(&file);
  }
  free(path);
  return json_string(shortened(place));
}

void texts_put_place(texts *texts, json_t *args, uint32_t id) {
  text_entry *entry = id < texts->count ? &texts->entries[id] : NULL;
  if (!entry || !entry->full_place) return;
  if (!entry->place) {
    const char *first = json_string_value(entry->full_place);
    entry->place = shown_place(texts, first);
    if (strlen(first) < json_string_length(entry->full_place))
      entry->project_place = shown_place(texts, first + strlen(first) + 1);
  }
  json_object_set_nocheck(args, "at", entry->place);
  if (entry->project_place) json_object_set_nocheck(args, "projectAt", entry->project_place);
}
