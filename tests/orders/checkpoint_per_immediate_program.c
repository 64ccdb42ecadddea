#include "twin.h"

static char *names[][4] = {
    {"immediate-a", "next-turn-a", "reaction-a", "tick-a"},
    {"immediate-b", "next-turn-b", "reaction-b", "tick-b"},
};

static void on_immediate(void *context) {
  char **texts = context;
  say(texts[0]);
  rondo_set_immediate(loop, say, texts[1]);
  then_say(resolved(), texts[2]);
  rondo_next_tick(loop, say, texts[3]);
}

void script(void) {
  rondo_set_immediate(loop, on_immediate, names[0]);
  rondo_set_immediate(loop, on_immediate, names[1]);
}
