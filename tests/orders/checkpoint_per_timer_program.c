#include "twin.h"

static char *names[][3] = {
    {"timer-a", "reaction-a", "tick-a"},
    {"timer-b", "reaction-b", "tick-b"},
};

static void on_timer(void *context) {
  char **texts = context;
  say(texts[0]);
  then_say(resolved(), texts[1]);
  rondo_next_tick(loop, say, texts[2]);
}

void script(void) {
  rondo_set_timeout(loop, 1, on_timer, names[0]);
  rondo_set_timeout(loop, 1, on_timer, names[1]);
}
