/* State that a module keeps for each loop that uses it, made on first use. */
#ifndef LOOP_SERVICE_H
#define LOOP_SERVICE_H

#include <rondo/types.h>

/* They are revived in this order and destroyed in the reverse one. */
typedef enum service_slot {
  SERVICE_JOBS,
  SERVICE_STREAMS,
  SERVICE_SOCKET_FILES,
  SERVICE_SIGNALS,
  SERVICE_PROCESSES,
  SERVICE_FILES,
  SERVICE_FILE_WATCHES,
  SERVICE_UDP,
  SERVICE_PROMISES,
  SERVICE_SLOTS,
} service_slot;

/* Each function may be NULL. */
typedef struct service_type {
  service_slot slot;
  size_t size;
  int (*start)(rondo_loop *loop, void *state);  /* on zeroed state; cleans up if it fails */
  int (*revive)(rondo_loop *loop, void *state); /* in the child of a fork */
  void (*stop)(rondo_loop *loop, void *state);  /* after the loop's handles were stopped */
} service_type;

typedef struct service {
  const service_type *type;
  void *state; /* NULL until it is started */
} service;

/* Starts the service unless it runs already. After 0, loop->services[slot].state is its state. */
int service_start(rondo_loop *loop, const service_type *type);

int services_revive(rondo_loop *loop);
void services_destroy(rondo_loop *loop);

#endif
