/* List nodes that any thread pushes without a lock, and that are taken all at once, oldest first.
 */
#ifndef BASE_ATOMIC_STACK_H
#define BASE_ATOMIC_STACK_H

#include <stdatomic.h>

#include "base/list.h"

typedef _Atomic(list *) atomic_stack;

enum { STACK_LOOKAHEAD = 6 };

/* The last nodes that one thread has pushed. Zeroed, it is ready for use. The taker finds each node
 * in the pusher's cache; a node names an older one, so that it can fetch several at a time. */
typedef struct push_history {
  list *nodes[STACK_LOOKAHEAD];
  unsigned next;
} push_history;

static inline void stack_prepare(push_history *history, list *node) {
  node->prev = history->nodes[history->next];
  history->nodes[history->next] = node;
  history->next = history->next + 1 < STACK_LOOKAHEAD ? history->next + 1 : 0;
}

/* Pushes the node if `*top` is still the top. If not, updates `*top`. */
static inline bool stack_push_onto(atomic_stack *stack, list **top, list *node) {
  node->next = *top;
  return atomic_compare_exchange_weak(stack, top, node);
}

static inline void stack_push(atomic_stack *stack, list *node) {
  list *top = atomic_load_explicit(stack, memory_order_relaxed);
  while (!stack_push_onto(stack, &top, node)) continue;
}

/* Appends all nodes to `to`. */
static inline void stack_take_all(atomic_stack *stack, list *to) {
  list *last_before = to->prev;
  for (list *node = atomic_exchange(stack, NULL), *older; node; node = older) {
    older = node->next;
    __builtin_prefetch(node->prev, 1);
    __builtin_prefetch((char *)node + 64); /* the rest of whatever it is part of */
    list_prepend(last_before, node);
  }
}

#endif
