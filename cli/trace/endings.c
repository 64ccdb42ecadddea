#include "endings.h"

#include <limits.h>
#include <stdio.h>
#include <sys/wait.h>

#include <rondo/private/reaped.h>
#include "fields.h"

typedef struct worker_key {
  char text[32];
} worker_key;

static worker_key key_of(const recording *in, uint32_t thread_id) {
  worker_key key;
  snprintf(key.text, sizeof key.text, "%d %u", in->header.pid, thread_id);
  return key;
}

static void read_workers(json_t *workers, const recording *from) {
  for (const rondo_record *record = NULL; (record = recording_next(from, record));) {
    if (record->type == RONDO_RECORD_WORKER_EXIT)
      json_object_set_new(json_object_get(workers, key_of(from, record->id).text), "code",
                          json_integer((int32_t)record_value(record)));
    if (record->type != RONDO_RECORD_WORKER) continue;
    const char *file = record_bytes(record);
    size_t file_size = strnlen(file, record->value), name_size = record->value - file_size;
    json_t *name = name_size > 1 ? text_from_bytes(file + file_size + 1, name_size - 1) : NULL;
    json_object_set_new(
        workers, key_of(from, record->id).text,
        json_pack("{s:o*, s:o}", "worker", name, "file", text_from_bytes(file, file_size)));
  }
}

endings endings_read(const char *directory, const recording *all, size_t count,
                     const ending *of_command) {
  endings made = {.of_command = of_command, .workers = json_object()};
  char path[PATH_MAX + sizeof REAPED_FILE];
  snprintf(path, sizeof path, "%s/" REAPED_FILE, directory);
  file_map(&made.reaped, path);
  for (size_t i = 0; i < count; i++) read_workers(made.workers, &all[i]);
  return made;
}

void endings_free(endings *endings) {
  file_unmap(&endings->reaped);
  json_decref(endings->workers);
}

/* An earlier process may have had the same id. */
ending endings_of_process(const endings *endings, const recording *of) {
  if (endings->of_command && endings->of_command->pid == of->header.pid)
    return *endings->of_command;
  const reaped *all = (const reaped *)endings->reaped.bytes;
  for (size_t i = 0; i < endings->reaped.size / sizeof *all; i++)
    if (all[i].pid == of->header.pid && all[i].time >= of->start)
      return (ending){all[i].pid, all[i].wait_status, all[i].time};
  return (ending){0};
}

const json_t *endings_of_worker(const endings *endings, const recording *of) {
  return json_object_get(endings->workers, key_of(of, of->thread_id).text);
}

json_t *exit_of(const ending *end) {
  if (!WIFSIGNALED(end->wait_status))
    return json_pack("{s:i}", "code", WEXITSTATUS(end->wait_status));
  int signal = WTERMSIG(end->wait_status);
  const char *name = sigabbrev_np(signal);
  return json_pack("{s:o}", "signal",
                   name ? json_sprintf("SIG%s", name) : json_sprintf("signal %d", signal));
}
