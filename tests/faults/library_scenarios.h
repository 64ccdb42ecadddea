/* Scenarios that between them use all of the library. */
#ifndef FAULTS_LIBRARY_SCENARIOS_H
#define FAULTS_LIBRARY_SCENARIOS_H

#include <rondo.h>

#include "scenario.h"

extern rondo_loop *loop;

/* loop_scenarios.c */
void start_phases(void);
void start_many_timers(void);
void start_promises(void);
void start_jobs(void);
void start_tracing(void);
void start_guards(void);
void start_exploring(void);

/* socket_scenarios.c */
void start_tcp(void);
void start_busy_tcp(void);
void start_embedded_tcp(void);
void start_refused_tcp(void);
void start_unix(void);
void start_udp(void);

/* file_scenarios.c */
void start_file_contents(void);
void start_file_names(void);
void start_directories(void);
void start_file_watches(void);

/* system_scenarios.c */
void start_child(void);
void start_signals(void);
void start_terminal(void);
void start_pipe(void);
void start_fork(void);

#endif
