/* rondo info: the back end that this machine gives, and whether and how a command attaches. */
#include <stdio.h>

#include "attach/survey.h"
#include "backend.h"
#include "installation.h"
#include "libraries.h"
#include "mapped_file.h"
#include "message.h"
#include "options.h"
#include "program.h"

enum { EXIT_CANNOT_ATTACH = 1 };

static void print_backend(rondo_backend chosen) {
  int error = chosen == RONDO_BACKEND_AUTO ? rondo_backend_probe(RONDO_BACKEND_URING) : 0;
  if (chosen != RONDO_BACKEND_AUTO)
    printf("back end: %s, as RONDO_BACKEND asks\n", rondo_backend_name(chosen));
  else if (error)
    printf("back end: epoll, because %s\n", backend_refusal(error));
  else
    puts("back end: io_uring");
}

static int print_obstacle(const char *obstacle) {
  printf("attaches: no: %s\n", obstacle);
  return EXIT_CANNOT_ATTACH;
}

/* Makes the survey that the layer will make, of the files instead of the loaded code. */
static int print_survey(const char *host_path) {
  mapped_file file;
  elf_image image;
  survey plan;
  file_map(&file, host_path);
  elf_from_file(&image, file.bytes, file.size);
  bool possible = (is_libuv_path(host_path) ? survey_for_binding : survey_for_jumps)(&plan, &image);
  file_unmap(&file);
  if (!possible) return print_obstacle(plan.obstacle);
  if (plan.jump_count)
    printf("attaches: yes, by redirecting %zu functions that it exports\n", plan.jump_count);
  else
    puts("attaches: yes, through the dynamic linker");
  return 0;
}

static int print_attachment(const program *found) {
  const char *obstacle = program_obstacle(found->kind);
  if (obstacle) return print_obstacle(obstacle);
  char library[PATH_MAX];
  if (found->kind == PROGRAM_EXPORTS_LIBUV) {
    puts("libuv:    static");
    return print_survey(found->binary);
  }
  if (found->kind == PROGRAM_DYNAMIC && libraries_find_libuv(found->binary, library)) {
    printf("libuv:    shared, in %s\n", library);
    return print_survey(library);
  }
  if (found->kind == PROGRAM_UNREADABLE)
    puts("attaches: unknown: the file is empty or cannot be read");
  else if (found->kind == PROGRAM_STATIC)
    puts("libuv:    none\nattaches: only to programs that it starts: it is statically linked");
  else
    puts(
        "libuv:    none at start\n"
        "attaches: only to a libuv that it loads later, and to programs that it starts");
  return 0;
}

static int info_main(int argc, char **argv) {
  static const struct option options[] = {HELP_OPTION, {0}};
  next_option(&info_subcommand, argc, argv, "", options);
  const char *name = argv[optind];

  rondo_backend backend = RONDO_BACKEND_AUTO;
  char layer[PATH_MAX];
  program found;
  int status = backend_choose(NULL, &backend);
  if (!status) status = installation_find(LAYER_FILE, layer);
  if (!status && name) status = program_find(&found, name);
  if (status) return status;

  printf("version:  %s\n", rondo_version());
  print_backend(backend);
  printf("layer:    %s\n", layer);
  if (!name) return finish_output(0);
  printf("command:  %s\n", found.path);
  if (found.is_script) printf("script:   run by %s\n", found.binary);
  return finish_output(print_attachment(&found));
}

const subcommand info_subcommand = {
    .name = "info",
    .usage = "[CMD]",
    .summary = "Say which back end this machine gives, and whether and how rondo attaches to CMD",
    .details =
        "CMD is not run, and its arguments are ignored. The exit status is 1 if rondo cannot\n"
        "attach to it.\n",
    .main = info_main,
};
