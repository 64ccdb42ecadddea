#include "symbols.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fields.h"

/* Steps through the lines of a CODE record, each of which is "OFFSET FILE". */
static bool next_frame(const rondo_record *code, const char **frame, size_t *size) {
  *frame = *frame ? *frame + *size + 1 : record_bytes(code);
  const char *end = memchr(*frame, '\n', (size_t)(record_bytes(code) + code->value - *frame));
  *size = end ? (size_t)(end - *frame) : 0;
  return end && memchr(*frame, ' ', *size);
}

/* Until more is known, a function is called FILE+0xOFFSET. */
static void note_frame(json_t *symbols, json_t *by_module, const char *frame, size_t size) {
  if (json_object_getn(symbols, frame, size)) return;
  char *offset = strndup(frame, size), *module = offset ? strchr(offset, ' ') : NULL;
  if (module) {
    *module++ = 0;
    json_t *symbol = json_pack("{s:o, s:o, s:b}", "offset", text_from(offset), "function",
                               json_sprintf("%s+0x%s", basename(module), offset), "in_rondo",
                               strncmp(basename(module), "librondo", 8) == 0);
    json_object_setn_new_nocheck(symbols, frame, size, symbol);
    if (!json_object_get(by_module, module))
      json_object_set_new_nocheck(by_module, module, json_array());
    json_array_append(json_object_get(by_module, module), symbol);
  }
  free(offset);
}

static bool run_addr2line(const char *module, FILE *offsets, FILE *answers) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(offsets), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(answers), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  char *argv[] = {"addr2line", "--functions", "--demangle", "--exe", (char *)module, NULL};
  pid_t child = 0;
  int error = posix_spawnp(&child, argv[0], &actions, NULL, argv, (char *[]){NULL});
  posix_spawn_file_actions_destroy(&actions);
  if (!error) waitpid(child, NULL, 0);
  return !error;
}

/* The next line, up to `suffix`; NULL if addr2line does not know. */
static json_t *read_answer(FILE *answers, const char *suffix) {
  char *line = NULL;
  size_t capacity = 0;
  json_t *answer = NULL;
  if (getline(&line, &capacity, answers) > 0 && !strchr(line, '?')) {
    char *cut = strstr(line, suffix);
    answer = text_from_bytes(line, cut ? (size_t)(cut - line) : strcspn(line, "\n"));
  }
  free(line);
  return answer;
}

static bool look_up_module(const char *module, const json_t *wanted) {
  FILE *offsets = tmpfile(), *answers = tmpfile();
  bool ran = offsets && answers;
  for (size_t i = 0; ran && i < json_array_size(wanted); i++)
    fprintf(offsets, "%s\n", text_field(json_array_get(wanted, i), "offset"));
  ran = ran && fseek(offsets, 0, SEEK_SET) == 0 && run_addr2line(module, offsets, answers) &&
        fseek(answers, 0, SEEK_SET) == 0;
  for (size_t i = 0; ran && i < json_array_size(wanted); i++) {
    json_object_set_new(json_array_get(wanted, i), "function", read_answer(answers, "("));
    json_object_set_new(json_array_get(wanted, i), "place", read_answer(answers, " (discrim"));
  }
  if (offsets) fclose(offsets);
  if (answers) fclose(answers);
  return ran;
}

void symbols_look_up(json_t *symbols, const recording *from, json_t *about) {
  json_t *by_module = json_object();
  for (const rondo_record *record = NULL; (record = recording_next(from, record));) {
    const char *frame = NULL;
    for (size_t size = 0; record->type == RONDO_RECORD_CODE && next_frame(record, &frame, &size);)
      note_frame(symbols, by_module, frame, size);
  }
  const char *module = NULL;
  json_t *wanted = NULL;
  json_object_foreach(by_module, module, wanted) {
    if (!look_up_module(module, wanted))
      leave_out(about, "C functions have no names, as addr2line did not run; install binutils.");
  }
  json_decref(by_module);
}

static bool is_rondo(const json_t *symbol, const recording *from) {
  const char *sources = from->header.library_source;
  return json_is_true(json_object_get(symbol, "in_rondo")) ||
         (*sources && strncmp(text_field(symbol, "place"), sources, strlen(sources)) == 0);
}

/* A callback that ends in a call of rondo leaves no frame. Those further out are the run's. */
static bool runs_loop(const json_t *symbol) {
  return strstr(text_field(symbol, "place"), "/loop/turn.c:") ||
         strncmp(text_field(symbol, "function"), "rondo_run", 9) == 0;
}

code_meaning symbols_explain(const json_t *symbols, const recording *from,
                             const rondo_record *code) {
  code_meaning meaning = {0};
  const char *frame = NULL;
  for (size_t size = 0; !meaning.place && next_frame(code, &frame, &size);) {
    const json_t *symbol = json_object_getn(symbols, frame, size);
    bool ours = is_rondo(symbol, from);
    if (!meaning.function) meaning = (code_meaning){text_field(symbol, "function"), ours, NULL};
    if (ours && runs_loop(symbol)) break;
    if (!ours && text_field(symbol, "place")[0] == '/') meaning.place = text_field(symbol, "place");
  }
  return meaning;
}

char *symbols_place_of(const char *frames) {
  size_t length = strlen(frames);
  rondo_record *code = calloc(1, sizeof *code + length + 1);
  if (!code) return NULL;
  code->value = length;
  memcpy(code + 1, frames, length + 1);
  json_t *symbols = json_object(), *by_module = json_object(), *wanted = NULL;
  const char *frame = NULL, *module = NULL;
  for (size_t size = 0; next_frame(code, &frame, &size);)
    note_frame(symbols, by_module, frame, size);
  json_object_foreach(by_module, module, wanted) look_up_module(module, wanted);
  /* A program that has the library linked in was most likely built with this one. */
  recording from = {0};
  snprintf(from.header.library_source, sizeof from.header.library_source, "%.*ssrc/",
           (int)(sizeof __FILE__ - sizeof "cli/trace/symbols.c"), __FILE__);
  const char *place = symbols_explain(symbols, &from, code).place;
  char *copy = place ? strdup(place) : NULL;
  json_decref(by_module);
  json_decref(symbols);
  free(code);
  return copy;
}
