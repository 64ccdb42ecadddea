#include "observe/stats.h"

#include <inttypes.h>
#include <rondo/guard.h>

#include "loop/loop.h"
#include "observe/engine.h"
#include "observe/json.h"
#include "observe/notice.h"

static void print_callbacks(FILE *text, const rondo_metrics *metrics) {
  uint64_t total = 0;
  for (int phase = 0; phase <= RONDO_PHASE_CLOSE; phase++) total += metrics->callbacks[phase];
  fprintf(text, "  callbacks:       %" PRIu64, total);
  for (int phase = RONDO_PHASE_TIMERS; phase <= RONDO_PHASE_CLOSE; phase++)
    fprintf(text, "%s%s %" PRIu64, phase == RONDO_PHASE_TIMERS ? " (" : ", ",
            rondo_phase_name(phase), metrics->callbacks[phase]);
  uint64_t hooks = metrics->callbacks[RONDO_PHASE_NONE];
  if (hooks) fprintf(text, ", exit hooks %" PRIu64, hooks);
  fputs(")\n", text);
}

static void print_words(FILE *text, const char *backend, const rondo_metrics *metrics) {
  rondo_time total = metrics->time_busy + metrics->time_idle + 1;
  unsigned busy = (unsigned)(100.0 * (double)metrics->time_busy / (double)total + 0.5);
  fprintf(text, " statistics:\n  back end:        %s\n  turns:           %" PRIu64 "\n", backend,
          metrics->turns);
  print_callbacks(text, metrics);
  fprintf(text, "  busy:            %s (%u%%)\n", duration_in_words(metrics->time_busy).text, busy);
  fprintf(text, "  idle:            %s (%u%%)\n", duration_in_words(metrics->time_idle).text,
          100 - busy);
  fprintf(text, "  file operations: %" PRIu64 " inline, %" PRIu64 " in the pool\n",
          metrics->jobs_inline, metrics->files_pooled);
}

static void print_json(FILE *text, const char *backend, const rondo_metrics *metrics) {
  json_put_text(text, "backend", backend);
  fprintf(text, ",\"turns\":%" PRIu64, metrics->turns);
  for (int phase = 0; phase <= RONDO_PHASE_CLOSE; phase++)
    fprintf(text, "%s\"%s\":%" PRIu64, phase ? "," : ",\"callbacks\":{", rondo_phase_name(phase),
            metrics->callbacks[phase]);
  fputc('}', text);
  json_put_time(text, "busyMs", metrics->time_busy, RONDO_MILLISECOND);
  json_put_time(text, "idleMs", metrics->time_idle, RONDO_MILLISECOND);
  fprintf(text, ",\"filesInline\":%" PRIu64 ",\"filesInPool\":%" PRIu64, metrics->jobs_inline,
          metrics->files_pooled);
}

int stats_print(const rondo_loop *loop, int fd) {
  rondo_metrics metrics = {.size = sizeof metrics};
  rondo_loop_metrics(loop, &metrics);
  notice notice;
  if (!notice_begin(&notice, "stats", engine_name(loop))) return -ENOMEM;
  const char *backend = rondo_backend_name(rondo_loop_backend(loop));
  (notice.is_json ? print_json : print_words)(notice.text, backend, &metrics);
  return notice_send(&notice, fd);
}

int rondo_print_stats(rondo_loop *loop, int fd) {
  int error = loop_check(loop);
  return error ? error : stats_print(loop, fd);
}
