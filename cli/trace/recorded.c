#include "recorded.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "events.h"
#include "fields.h"
#include "growth.h"

static json_t *describe(char **command, const ending *end) {
  json_t *words = json_array(), *exit = NULL;
  for (; command && *command; command++) json_array_append_new(words, text_from(*command));
  if (end && WIFSIGNALED(end->wait_status)) {
    int signal = WTERMSIG(end->wait_status);
    const char *name = sigabbrev_np(signal);
    exit = json_pack("{s:o}", "signal",
                     name ? json_sprintf("SIG%s", name) : json_sprintf("signal %d", signal));
  } else if (end) {
    exit = json_pack("{s:i}", "code", WEXITSTATUS(end->wait_status));
  }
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

static void send_name(const event_maker *maker, const char *of, const char *name) {
  json_t *event = json_pack("{s:s, s:s, s:i, s:i, s:{s:o}}", "name", of, "ph", "M", "pid",
                            maker->pid, "tid", maker->tid, "args", "name", text_from(name));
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

static void send_track(event_maker *maker, const recording *it, const ending *end) {
  const rondo_recording *header = &it->header;
  send_name(maker, "process_name", without_directory(header->command));
  send_name(maker, "thread_name",
            header->tid == header->pid ? "main"
            : it->has_engine           ? "worker"
                                       : "thread");
  texts_load(&maker->texts, it);
  maker->track = track_read(it, end && end->pid == header->pid ? end->time : 0);
  events_send(maker);
  note_cut(maker, it);
  free(maker->track.items);
}

int recorded_send(const char *directory, char **command, const ending *end, sink *sinks) {
  json_t *about = describe(command, end);
  size_t count = 0, capacity = 0;
  recording *all = recordings_open(directory, &count, about);
  bool *shown = grown(NULL, &capacity, count, sizeof *shown);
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
    send_track(&maker, &all[i], end);
  }
  if (!count && !json_array_size(json_object_get(about, "leftOut")))
    leave_out(about,
              "%s never started an event loop, so there is nothing to show. rondo info says "
              "whether rondo can attach to a program.",
              command ? command[0] : "The program");
  texts_destroy(&maker.texts);
  free(shown);
  recordings_close(all, count);
  int status = sinks_finish(sinks, about);
  json_decref(about);
  return status;
}
