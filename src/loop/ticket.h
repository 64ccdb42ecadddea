/* Ids. Each names a slot in one of the loop's two slabs, and the generation of that slot. */
#ifndef LOOP_TICKET_H
#define LOOP_TICKET_H

#include <rondo/types.h>

typedef enum id_space { ID_TIMER, ID_OPERATION } id_space;

enum { ID_INDEX_BITS = 28, ID_GENERATION_SHIFT = 31 };

static inline rondo_id id_make(id_space space, uint32_t index, uint32_t generation) {
  return (rondo_id)generation << ID_GENERATION_SHIFT | (rondo_id)(space + 1) << ID_INDEX_BITS |
         index;
}

static inline bool id_is_in(rondo_id id, id_space space) {
  return id > 0 && (id >> ID_INDEX_BITS & 7) == space + 1;
}

static inline uint32_t id_index(rondo_id id) { return (uint32_t)id & ((1U << ID_INDEX_BITS) - 1); }

static inline uint32_t id_generation(rondo_id id) { return (uint32_t)(id >> ID_GENERATION_SHIFT); }

/* An operation's id, through which rondo_cancel calls `cancel` with `operation`. -ENOMEM. */
rondo_id ticket_issue(rondo_loop *loop, int (*cancel)(void *operation), void *operation);

/* Ends the id. Do this before the operation's callback. */
void ticket_end(rondo_loop *loop, rondo_id id);

#endif
