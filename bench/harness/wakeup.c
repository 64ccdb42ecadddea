/* bench-wakeup: what it costs on this machine to wake a thread that sleeps on another CPU. No event
 * loop takes part: two threads hand a semaphore back and forth. */
#include <sched.h>
#include <semaphore.h>

#include "workload.h"

static sem_t ping_turn, pong_turn;
static cpu_set_t allowed;

/* Pins the thread to the first allowed CPU from `cpu` on, in steps of `step`. */
static void pin(int cpu, int step) {
  while (!CPU_ISSET(cpu, &allowed)) cpu += step;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
}

static void ping(void) {
  pin(0, 1);
  do CHECK(sem_post(&pong_turn) == 0 && sem_wait(&ping_turn) == 0);
  while (!operation_finish());
}

static void pong(void) {
  pin(CPU_SETSIZE - 1, -1);
  do CHECK(sem_wait(&pong_turn) == 0 && sem_post(&ping_turn) == 0);
  while (!pong_returned());
}

/* One operation is two wake-ups. */
static void round_trips(void) {
  CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  CHECK(sem_init(&ping_turn, 0, 0) == 0 && sem_init(&pong_turn, 0, 0) == 0);
  pingpong_run(ping, pong);
}

int main(int argc, char **argv) {
  static const workload workloads[] = {{"round-trips", round_trips}, {NULL, NULL}};
  return workload_main(argc, argv, workloads);
}
