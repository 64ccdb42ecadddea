#include <rondo.h>
#include <stdio.h>
#include <string.h>

#include "lost_environment.h"
#include "message.h"
#include "subcommand.h"

static const subcommand *const subcommands[] = {
    &run_subcommand, &trace_subcommand, &explore_subcommand, &info_subcommand, NULL,
};

static void print_help(FILE *to) {
  fputs("rondo runs Node.js, and other programs that use libuv, on its own event loop.\n\n", to);
  for (const subcommand *const *each = subcommands; *each; each++)
    fprintf(to, "  rondo %s %s\n      %s\n\n", (*each)->name, (*each)->usage, (*each)->summary);
  fputs("  rondo --version\n  rondo [SUBCOMMAND] --help\n", to);
}

static const subcommand *find_subcommand(const char *name) {
  const subcommand *const *each = subcommands;
  while (*each && strcmp((*each)->name, name) != 0) each++;
  return *each;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  const char *word = argv[1];
  if (strcmp(word, "--lost-environment") == 0) return lost_environment_print();
  int status = lost_environment_restore();
  if (status) return status;
  const subcommand *chosen = find_subcommand(word);
  if (chosen) return chosen->main(argc - 1, argv + 1);

  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
    print_help(stdout);
  else if (strcmp(word, "--version") == 0)
    printf("rondo %s\n", rondo_version());
  else if (word[0] == '-')
    return complain(EXIT_USAGE, "there is no option %s; see rondo --help", word);
  else
    return complain(EXIT_USAGE,
                    "there is no subcommand %s; see rondo --help, or try rondo run -- %s", word,
                    word);
  return finish_output(0);
}
