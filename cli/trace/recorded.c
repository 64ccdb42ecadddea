#include "recorded.h"

#include <errno.h>
#include <stdlib.h>

#include "endings.h"
#include "events.h"
#include "fields.h"
#include "growth.h"

static json_t *describe(char **command, const ending *end) {
  json_t *words = json_array(), *exit = end ? exit_of(end) : NULL;
  for (; command && *command; command++) json_array_append_new(words, text_from(*command));
  return json_pack("{s:i, s:s, s:o, s:o*, s:{}, s:[]}", "format", TRACE_FORMAT, "version",
                   rondo_version(), "command", words, "exit", exit, "sources", "leftOut");
}

/* Node has more loops than it has threads of JavaScript, for chores of its own. */
static bool is_chore(const recording *all, size_t count, const recording *it) {
  for (size_t i = 0; i < count && !it->has_engine; i++)
    if (all[i].has_engine && all[i].header.pid == it->header.pid) return true;
  return false;
}

/* A second loop on one thread gets a number that no thread can have. */
static int unique_tid(const recording *all, size_t index, const bool *shown) {
  enum { PID_MAX_LIMIT = 1 << 22 };
  for (size_t i = 0; i < index; i++)
    if (shown[i] && all[i].header.tid == all[index].header.tid) return PID_MAX_LIMIT + (int)index;
  return all[index].header.tid;
}

static void send_name(const event_maker *maker, const char *of, const char *name,
                      const json_t *worker) {
  json_t *event =
      json_pack("{s:s, s:s, s:i, s:i, s:{s:o, s:O*, s:O*}}", "name", of, "ph", "M", "pid",
                maker->pid, "tid", maker->tid, "args", "name", text_from(name), "worker",
                json_object_get(worker, "worker"), "file", json_object_get(worker, "file"));
  sinks_event(maker->sinks, event);
  json_decref(event);
}

static void note_cut(const event_maker *maker, const recording *it) {
  const track *track = &maker->track;
  double seconds = (double)(track->items[track->count - 1].begin - maker->zero) / RONDO_SECOND;
  if (it->header.error == -ENOSPC)
    leave_out(maker->texts.about,
              "The trace of process %d stops at %.3f s, and loops that began later are missing: "
              "the recording reached its size limit, which --max-size raises.",
              maker->pid, seconds);
  else if (it->header.error)
    leave_out(maker->texts.about,
              "The trace of process %d stops at %.3f s: its recording failed (%s).", maker->pid,
              seconds, strerror(-it->header.error));
}

static const char *without_directory(const char *command) {
  const char *slash = memrchr(command, '/', strcspn(command, " "));
  return slash ? slash + 1 : command;
}

static void send_track(event_maker *maker, const recording *it, const endings *endings) {
  const rondo_recording *header = &it->header;
  bool is_main = header->tid == header->pid;
  const json_t *worker = endings_of_worker(endings, it);
  json_t *worker_code = json_object_get(worker, "code");
  ending end = worker_code ? (ending){0} : endings_of_process(endings, it);
  send_name(maker, "process_name", without_directory(header->command), NULL);
  send_name(maker, "thread_name", is_main ? "main" : it->has_engine ? "worker" : "thread", worker);
  texts_load(&maker->texts, it);
  maker->track = track_read(it, end.time);
  events_send(maker);
  if (worker_code) events_send_exit(maker, json_pack("{s:O}", "code", worker_code));
  if (is_main && end.pid) events_send_exit(maker, exit_of(&end));
  note_cut(maker, it);
  track_free(&maker->track);
}

int recorded_send(const char *directory, char **command, const ending *end, sink *sinks) {
  json_t *about = describe(command, end);
  size_t count = 0, capacity = 0;
  recording *all = recordings_open(directory, &count, about);
  bool *shown = grown(NULL, &capacity, count, sizeof *shown);
  endings endings = endings_read(directory, all, count, end);
  event_maker maker = {.sinks = sinks};
  texts_init(&maker.texts, about);
  for (size_t i = 0; i < count; i++) {
    shown[i] = all[i].start != RONDO_NEVER && !is_chore(all, count, &all[i]);
    if (!shown[i] && all[i].header.error)
      leave_out(about, "Some loops are missing: the recording reached its size limit.");
    if (!shown[i]) continue;
    if (!maker.zero) maker.zero = all[i].start;
    maker.pid = all[i].header.pid;
    maker.tid = unique_tid(all, i, shown);
    send_track(&maker, &all[i], &endings);
  }
  if (!count && !json_array_size(json_object_get(about, "leftOut")))
    leave_out(about,
              "%s never started an event loop, so there is nothing to show. rondo info says "
              "whether rondo can attach to a program.",
              command ? command[0] : "The program");
  texts_destroy(&maker.texts);
  endings_free(&endings);
  free(shown);
  recordings_close(all, count);
  int status = sinks_finish(sinks, about);
  json_decref(about);
  return status;
}
