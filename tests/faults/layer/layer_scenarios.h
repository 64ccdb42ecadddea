/* Scenarios for the main paths of the libuv layer. */
#ifndef FAULTS_LAYER_SCENARIOS_H
#define FAULTS_LAYER_SCENARIOS_H

#include <uv.h>

#include "../scenario.h"

extern uv_loop_t loop;

/* Starts a request, whose callback pays `request->data`. */
#define REQUEST(request, start) OWED(((request)->data = debt, start))

/* socket_scenarios.c */
void start_tcp(void);
void start_unix(void);
void start_udp(void);
void start_child(void);
void start_terminal(void);

/* request_scenarios.c */
void start_files(void);
void start_jobs(void);
void start_handles(void);

#endif
