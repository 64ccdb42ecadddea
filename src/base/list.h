/* A circular, doubly linked, intrusive list. A node that is in no list points to itself. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

typedef struct list {
  struct list *next, *prev;
} list;

/* The body must not remove `node`. */
#define LIST_EACH(node, head) \
  for (list * (node) = (head)->next; (node) != (head); (node) = (node)->next)

static inline void list_init(list *head) { head->next = head->prev = head; }

static inline bool list_empty(const list *head) { return head->next == head; }

/* Whether the node is in a list. */
static inline bool list_linked(const list *node) { return node->next != node; }

static inline void list_append(list *head, list *node) {
  node->next = head;
  node->prev = head->prev;
  head->prev->next = node;
  head->prev = node;
}

static inline void list_prepend(list *head, list *node) { list_append(head->next, node); }

/* Harmless on a node that is in no list. */
static inline void list_remove(list *node) {
  node->prev->next = node->next;
  node->next->prev = node->prev;
  list_init(node);
}

/* Removes and returns the first node, or NULL. */
static inline list *list_shift(list *head) {
  list *node = head->next;
  if (node == head) return NULL;
  list_remove(node);
  return node;
}

/* Moves all nodes of `from` to the end of `to`. */
static inline void list_splice(list *to, list *from) {
  if (list_empty(from)) return;
  from->next->prev = to->prev;
  to->prev->next = from->next;
  from->prev->next = to;
  to->prev = from->prev;
  list_init(from);
}

/* Makes `to`, which need not be initialised, the head of all nodes of `from`. */
static inline void list_move(list *to, list *from) {
  list_init(to);
  list_splice(to, from);
}

#endif
