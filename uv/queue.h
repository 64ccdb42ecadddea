/* The list of a loop's handles, in the two pointers that libuv's structs have for it. */
#ifndef UV_LAYER_QUEUE_H
#define UV_LAYER_QUEUE_H

#include <stdbool.h>

typedef struct queue {
  struct queue *next, *prev;
} queue;

static inline queue *queue_of(void *field) { return field; }

static inline void queue_init(queue *head) { head->next = head->prev = head; }

static inline bool queue_empty(const queue *head) { return head->next == head; }

static inline void queue_insert_before(queue *place, queue *node) {
  *node = (queue){place, place->prev};
  node->prev->next = place->prev = node;
}

static inline void queue_remove(queue *node) {
  node->prev->next = node->next;
  node->next->prev = node->prev;
}

#endif
