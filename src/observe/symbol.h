/* Names for the code of this process. They come from each file's full symbol table, since dladdr
 * knows no static function, and addr2line would be a child that the program could see. */
#ifndef OBSERVE_SYMBOL_H
#define OBSERVE_SYMBOL_H

#include <stdbool.h>

typedef struct symbol {
  char text[256]; /* "on_timer (app+0x11d9)", or "app+0x11d9" in a stripped file */
  bool is_rondo;  /* the library's own code */
  bool runs_loop; /* rondo_run, or the like */
} symbol;

/* Any thread may call this. */
void symbol_find(symbol *found, const void *address);

#endif
