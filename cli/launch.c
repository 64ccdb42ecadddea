#include "launch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend.h"
#include "installation.h"
#include "message.h"
#include "preload.h"

static int check_program(const program *found, bool must_attach) {
  const char *obstacle = program_obstacle(found->kind);
  if (obstacle && (must_attach || found->kind == PROGRAM_DAMAGED))
    return complain(EXIT_CANNOT_RUN, "cannot attach to %s: %s", found->binary, obstacle);
  if (obstacle) report_own_loop(found->binary, obstacle);
  if (found->kind == PROGRAM_STATIC && strcmp(basename(found->binary), "rondo") != 0)
    complain(0, "%s is statically linked, so rondo can attach only to programs that it starts",
             found->binary);
  return 0;
}

int launch_prepare_run(launch *command, char **argv, const char *backend, const char *flags) {
  command->argv = argv;
  rondo_backend chosen = RONDO_BACKEND_AUTO;
  char layer[PATH_MAX];
  unsetenv(REPORTED_VARIABLE);
  if (flags ? setenv(FLAGS_VARIABLE, flags, 1) : unsetenv(FLAGS_VARIABLE))
    return environment_failure();
  int status = backend_choose(backend, &chosen);
  if (!status) status = program_find(&command->program, argv[0]);
  if (!status) status = check_program(&command->program, !flags);
  if (status || !program_passes_layer_on(command->program.kind)) return status;
  status = installation_find(LAYER_FILE, layer);
  if (!status) status = preload_library(layer);
  if (!status && backend_export(chosen) != 0) status = environment_failure();
  return status;
}

int launch_prepare(launch *command, char **argv, const char *backend) {
  return launch_prepare_run(command, argv, backend, NULL);
}

int launch_exec(const launch *command) {
  char pid[16];
  snprintf(pid, sizeof pid, "%d", getpid());
  if (setenv(COMMAND_PID_VARIABLE, pid, 1) != 0) return environment_failure();
  const char *path = command->program.path;
  execvp(path, command->argv);
  if (errno == ENOENT)
    return complain(EXIT_NOT_FOUND, "cannot run %s: its dynamic linker was not found", path);
  return complain(EXIT_CANNOT_RUN, "cannot run %s: %s", path, strerror(errno));
}
