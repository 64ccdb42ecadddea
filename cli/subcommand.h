/* What every subcommand of `rondo` provides. main.c lists them. */
#ifndef CLI_SUBCOMMAND_H
#define CLI_SUBCOMMAND_H

typedef struct subcommand {
  const char *name;
  const char *usage;   /* what follows the name */
  const char *summary; /* one line */
  const char *details; /* the rest of its --help */
  /* argv[0] is the subcommand's name. Gives the exit code. */
  int (*main)(int argc, char **argv);
} subcommand;

extern const subcommand run_subcommand;
extern const subcommand trace_subcommand;
extern const subcommand explore_subcommand;
extern const subcommand info_subcommand;

#endif
