/* A lock-free stack of list nodes. Any thread may push a node, and must not touch it afterwards.
 * Nodes are never popped one by one, only taken all at once, so there is no ABA problem.
 *
 * A push releases all that its thread wrote before, and the taking acquires it. The first load of
 * the top needs no order, since the swap checks it. */
#ifndef BASE_ATOMIC_STACK_H
#define BASE_ATOMIC_STACK_H

#include <stdatomic.h>

#include "base/list.h"

typedef _Atomic(list *) atomic_stack;

/* Tries to push the node onto `*top`. If that fails, updates `*top` and returns false. */
static inline bool stack_push_onto(atomic_stack *stack, list **top, list *node) {
  node->next = *top;
  return atomic_compare_exchange_weak(stack, top, node);
}

static inline void stack_push(atomic_stack *stack, list *node) {
  list *top = atomic_load_explicit(stack, memory_order_relaxed);
  while (!stack_push_onto(stack, &top, node)) continue;
}

/* Moves all nodes to the end of `to`, oldest first. */
static inline void stack_take_all(atomic_stack *stack, list *to) {
  list *last_before = to->prev;
  for (list *node = atomic_exchange(stack, NULL), *older; node; node = older) {
    older = node->next;
    list_prepend(last_before, node);
  }
}

#endif
