/* What a command is, as far as its own file tells. Nothing is executed to find out. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

typedef enum program_kind {
  PROGRAM_DYNAMIC,       /* may load libuv, or start a program that does */
  PROGRAM_EXPORTS_LIBUV, /* as official Node does */
  PROGRAM_UNREADABLE,    /* may be executed but not read */
  PROGRAM_STATIC,        /* loads no library and has no libuv, but passes LD_PRELOAD on */
  PROGRAM_STATIC_LIBUV,  /* loads no library, and has libuv linked in */
  PROGRAM_HIDES_LIBUV,   /* has libuv linked in, and does not export it */
  PROGRAM_PRIVILEGED,    /* set-user-ID, set-group-ID or file capabilities */
  PROGRAM_OTHER_MACHINE,
  PROGRAM_OTHER_LIBC,
  PROGRAM_DAMAGED,
} program_kind;

typedef struct program {
  char path[PATH_MAX];   /* the file to execute */
  char binary[PATH_MAX]; /* the same or, for a script, the interpreter that ends up running it */
  bool is_script;
  program_kind kind; /* of `binary` */
} program;

/* Finds `name` as a shell would. Gives 0, or an exit code after saying why. */
int program_find(program *found, const char *name);

/* False if its dynamic linker would drop the layer, or fail on it. */
static inline bool program_passes_layer_on(program_kind kind) { return kind < PROGRAM_PRIVILEGED; }

/* Why rondo cannot attach to a program of this kind, with the way out; or NULL. */
const char *program_obstacle(program_kind kind);

#endif
