#include "loop/ticket.h"

#include "loop/dispatch.h"
#include "loop/loop.h"

typedef struct ticket {
  void *operation;
  int (*cancel)(void *operation); /* NULL while the slot is free */
  uint32_t index, generation;
} ticket;

rondo_id ticket_issue(rondo_loop *loop, int (*cancel)(void *operation), void *operation) {
  loop->tickets.size = sizeof(ticket);
  bool fresh = !loop->tickets.freed;
  ticket *ticket = slab_take(&loop->tickets);
  if (!ticket) return -ENOMEM;
  if (fresh) ticket->index = loop->tickets.used - 1;
  ticket->operation = operation;
  ticket->cancel = cancel;
  return id_make(ID_OPERATION, ticket->index, ticket->generation);
}

void ticket_end(rondo_loop *loop, rondo_id id) {
  ticket *ticket = slab_at(&loop->tickets, id_index(id));
  ticket->cancel = NULL;
  ticket->generation++;
  slab_give(&loop->tickets, ticket);
}

int rondo_cancel(rondo_loop *loop, rondo_id id) {
  int error = loop_check(loop);
  if (error) return error;
  if (id_is_in(id, ID_OPERATION)) {
    ticket *ticket = slab_at(&loop->tickets, id_index(id));
    bool live = ticket && ticket->cancel && ticket->generation == id_generation(id);
    return live ? ticket->cancel(ticket->operation) : -ENOENT;
  }
  rondo_timer *record = record_find(loop, id);
  if (!record) return -ENOENT;
  origin_cancel(loop, record->from);
  record_destroy(loop, record);
  return 0;
}
