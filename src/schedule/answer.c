/* A connection carries the requests of many lines. Which one an event belongs to shows only when
 * the answer has come, so its entries in the log get their place afterwards. */
#include <rondo/private/tools.h>
#include <string.h>

#include "schedule/scheduler.h"
#include "schedule/world.h"

/* A flag of the log's entries, beside rondo_choice_flags. */
enum { ANSWERED = 1 << 7 };

void rondo_schedule_answer(rondo_loop *loop, const char *place, const char *connection) {
  if (!rondo_schedule_flags(loop) || this_world->choice_count > MAX_CHOICES) return;
  const scheduler *self = scheduler_of(loop);
  uint32_t text = world_text(place);
  for (uint32_t i = this_world->choice_count; text && i--;) {
    rondo_choice *entry = &this_world->choices[i];
    if (!entry->source || entry->actor != self->actor->key || entry->flags & ANSWERED) continue;
    if (connection ? strcmp(this_world->text + entry->place, connection) != 0
                   : entry->source != self->source->key)
      continue;
    entry->place = text;
    entry->flags |= ANSWERED;
  }
}
