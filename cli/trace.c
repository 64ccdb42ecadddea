/* rondo trace: records a command, or reads a saved trace, and shows it. */
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent.h"
#include "guard_flags.h"
#include "installation.h"
#include "message.h"
#include "options.h"
#include "preload.h"
#include "schedule.h"
#include "tests/test_flags.h"
#include "trace/file_view.h"
#include "trace/saved.h"
#include "trace/supervise.h"
#include "trace/terminal_view.h"

#define TAP_FILE "librondo-tap.so"

enum { MAX_OUTPUTS = 8, DEFAULT_MAX_SIZE = 512 << 20 };

typedef struct request {
  const char *outputs[MAX_OUTPUTS];
  size_t output_count;
  bool shows_internal;
  const char *from, *backend;
  uint64_t max_size;
  const rondo_schedule *schedule;
  rondo_world *world;
  test_flags tests;
  char **command;
  char directory[PATH_MAX];
} request;

static uint64_t parse_size(const char *text) {
  static const char *const units[] = {"k", "kb", "kib", "m", "mb", "mib", "g", "gb", "gib"};
  char *unit = NULL;
  double size = strtod(text, &unit), scale = 0;
  unit += strspn(unit, " ");
  for (size_t i = 0; i < sizeof units / sizeof units[0]; i++)
    if (strcasecmp(unit, units[i]) == 0) scale = 1 << 10 * (i / 3 + 1);
  size *= scale;
  if (!(size >= 64 << 10 && size <= 4.0 * (1 << 30)))
    usage_error(&trace_subcommand, "--max-size needs a size from 64K to 4G, such as 200M, not %s",
                text);
  return (uint64_t)size;
}

static void read_options(request *request, int argc, char **argv) {
  enum { BACKEND = 256, FROM, INTERNAL, MAX_SIZE, SCHEDULE, TEST };
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'},
      {"internal", no_argument, NULL, INTERNAL},
      {"from", required_argument, NULL, FROM},
      {"max-size", required_argument, NULL, MAX_SIZE},
      {"schedule", required_argument, NULL, SCHEDULE},
      {"test", required_argument, NULL, TEST},
      {"backend", required_argument, NULL, BACKEND},
      HELP_OPTION,
      {0},
  };
  const subcommand *self = &trace_subcommand;
  for (int option = 0; (option = next_option(self, argc, argv, "o:", options)) != -1;) {
    if (option == 'o' && request->output_count == MAX_OUTPUTS)
      usage_error(self, "-o may be given %d times at most", MAX_OUTPUTS);
    if (option == 'o') request->outputs[request->output_count++] = optarg;
    if (option == INTERNAL) request->shows_internal = true;
    if (option == FROM) request->from = optarg;
    if (option == MAX_SIZE) request->max_size = parse_size(optarg);
    if (option == BACKEND) request->backend = optarg;
    if (option == SCHEDULE) request->schedule = schedule_option(self, optarg);
    if (option == TEST) test_flags_choose(&request->tests, self, optarg);
  }
  request->command = argv + optind;
  const char *first = *request->command, *ending = first ? strrchr(first, '.') : NULL;
  if (request->from && first) usage_error(self, "give either --from or a command, not both");
  if (request->from && request->schedule)
    usage_error(self, "--schedule needs a command, not --from");
  if (request->from && request->tests.chosen)
    usage_error(self, "--test needs a command, not --from");
  if (!request->from && !first)
    usage_error(self, "trace needs a command, as in rondo trace -- node app.js");
  if (ending && strcasecmp(ending, ".json") == 0 && access(first, X_OK) != 0)
    usage_error(self, "to show a saved trace, use rondo trace --from %s", first);
}

static sink *create_views(const request *request, FILE *terminal, bool is_flight) {
  if (!request->output_count)
    return terminal_view_create(terminal, request->shows_internal, is_flight);
  sink *first = warning_view_create();
  for (size_t i = 0; i < request->output_count; i++) {
    sink *view = file_view_create(request->outputs[i]);
    view->next = first;
    first = view;
  }
  return first;
}

static bool is_file(const struct stat *file, const char *path) {
  struct stat other;
  return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static int show_saved(const request *request) {
  struct stat from = {0};
  if (stat(request->from, &from) == 0 && S_ISDIR(from.st_mode))
    return recorded_send(request->from, NULL, NULL, create_views(request, stdout, false));
  for (size_t i = 0; i < request->output_count; i++)
    if (is_file(&from, request->outputs[i]))
      return complain(EXIT_USAGE, "%s is the trace to be read; give -o another path",
                      request->outputs[i]);
  saved_trace saved;
  int status = saved_open(&saved, request->from);
  if (status) return status;
  bool is_flight = json_object_get(saved.about, "recorded") != NULL;
  status = saved_send(&saved, create_views(request, stdout, is_flight));
  saved_close(&saved);
  return status;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

static void remove_directory(const char *path) {
  nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

static int report(void *context, const ending *end) {
  request *request = context;
  static char buffer[BUFSIZ];
  setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
  int status = end ? recorded_send(request->directory, request->command, end,
                                   create_views(request, stderr, false))
                   : 0;
  why_alive_show(request->directory);
  if (request->world) replay_end(request->world, end);
  remove_directory(request->directory);
  int unmatched = test_flags_end(&request->tests, end != NULL);
  return status ? EXIT_OWN_FAILURE : unmatched;
}

static int make_directory(request *request) {
  const char *parent = getenv("TMPDIR");
  if (!parent || parent[0] != '/') parent = "/tmp";
  snprintf(request->directory, sizeof request->directory, "%s/rondo-trace-XXXXXX", parent);
  char size[24];
  snprintf(size, sizeof size, "%" PRIu64, request->max_size);
  if (!mkdtemp(request->directory))
    return complain(EXIT_OWN_FAILURE,
                    "cannot make a directory for the recording in %s: %s; set TMPDIR", parent,
                    strerror(errno));
  if (!setenv("RONDO_TRACE", request->directory, 1) && !setenv("RONDO_TRACE_MAX_SIZE", size, 1))
    return 0;
  rmdir(request->directory);
  return environment_failure();
}

static int record(request *request) {
  launch command;
  char tap[PATH_MAX];
  int status = launch_prepare(&command, request->command, request->backend);
  if (!status) status = installation_find(TAP_FILE, tap);
  if (!status) status = preload_library(tap);
  if (!status) status = make_directory(request);
  if (!status) status = why_alive_collect(request->directory);
  /* This puts it before the guards, which can then use the places that it has found. */
  if (!status) status = agent_enable("trace");
  if (!status && request->schedule) status = replay_begin(&request->world, request->schedule);
  if (!status) status = test_flags_begin(&request->tests);
  return status ? status : supervise(&command, report, request);
}

static int trace_main(int argc, char **argv) {
  static request request; /* The process that reports destroys its world. */
  request.max_size = DEFAULT_MAX_SIZE;
  read_options(&request, argc, argv);
  for (size_t i = 0; i < request.output_count; i++) {
    int status = file_view_check(request.outputs[i]);
    if (status) return status;
  }
  return request.from ? show_saved(&request) : record(&request);
}

const subcommand trace_subcommand = {
    .name = "trace",
    .usage = "[-o FILE.json|FILE.html] [--internal] (-- CMD... | --from FILE.json)",
    .summary = "Show every callback of a command: when it ran, and what scheduled it",
    .details =
        "  -o, --output FILE      Write JSON for Perfetto, or a page, and no terminal view.\n"
        "                         May be repeated.\n"
        "  --internal             Show Node's own callbacks in the terminal view too.\n"
        "  --from FILE.json       Show a saved trace; its terminal view goes to stdout.\n"
        "  --max-size SIZE        Where the recording stops: from 64K to 4G. The default is 512M.\n"
        "  --schedule TOKEN       Trace an order that rondo explore has found.\n"
        "  --test ID              As for rondo run.\n"
        "  --backend uring|epoll  As for rondo run.\n"
        "\n"
        "The terminal view goes to stderr when the command has ended. The exit status is as for\n"
        "rondo run. A path or a saved trace that cannot be used gives 2, and a trace that could\n"
        "not be written after a successful command 125.\n",
    .main = trace_main,
};
