#include "loop/service.h"

#include <stdlib.h>

#include "loop/loop.h"

int service_start(rondo_loop *loop, const service_type *type) {
  service *service = &loop->services[type->slot];
  if (service->state) return 0;
  void *state = calloc(1, type->size);
  if (!state) return -ENOMEM;
  *service = (struct service){type, state};
  int error = type->start ? type->start(loop, state) : 0;
  if (error) {
    free(state);
    service->state = NULL;
  }
  return error;
}

int services_revive(rondo_loop *loop) {
  for (service *service = loop->services; service < loop->services + SERVICE_SLOTS; service++) {
    bool revives = service->state && service->type->revive;
    int error = revives ? service->type->revive(loop, service->state) : 0;
    if (error) return error;
  }
  return 0;
}

void services_destroy(rondo_loop *loop) {
  for (int slot = SERVICE_SLOTS - 1; slot >= 0; slot--) {
    service *service = &loop->services[slot];
    if (service->state && service->type->stop) service->type->stop(loop, service->state);
    free(service->state);
    service->state = NULL;
  }
}
