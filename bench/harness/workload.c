#include "workload.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct plan plan;
struct tally tally;
char block[BLOCK_SIZE];

static figures spent;
static int64_t memory_before;
static struct {
  _Alignas(64) long count;
  void (*run)(void);
} pongs;

static int usage(const char *program, const workload *workloads) {
  fprintf(stderr,
          "usage: %s WORKLOAD COUNT WIDTH PACE DIRECTORY [-- COMMAND...]\nworkloads:", program);
  for (; workloads->name; workloads++) fprintf(stderr, " %s", workloads->name);
  fputc('\n', stderr);
  return 2;
}

int workload_main(int argc, char **argv, const workload *workloads) {
  if (argc < 6) return usage(argv[0], workloads);
  plan = (struct plan){.count = strtol(argv[2], NULL, 10),
                       .width = strtol(argv[3], NULL, 10),
                       .pace = strtol(argv[4], NULL, 10),
                       .directory = argv[5],
                       .command = argv + (argc > 7 ? 7 : argc)};
  const workload *chosen = workloads;
  while (chosen->name && strcmp(chosen->name, argv[1]) != 0) chosen++;
  if (!chosen->name || plan.count < 1 || plan.width < 1) return usage(argv[0], workloads);
  for (long i = 0; i < BLOCK_SIZE; i++) block[i] = (char)draw(i, 256);
  chosen->run();
  return 0;
}

void workload_begin(void) {
  memory_before = process_memory(getpid());
  measure_resume(&spent, getpid());
}

void workload_note_memory(void) {
  measure_pause(&spent, getpid());
  spent.bytes = process_memory(getpid()) - memory_before;
  measure_resume(&spent, getpid());
}

void workload_end(void) {
  measure_pause(&spent, getpid());
  CHECK(tally.finished == plan.count);
  spent.operations = plan.count;
  figures_print(&spent);
}

void timers_end(void) {
  workload_end();
  long longest = 0;
  for (long timer = 0; timer < plan.count; timer++) {
    tally.checksum -= (uint64_t)timer * (uint64_t)timer;
    if (short_delay(timer) > longest) longest = short_delay(timer);
  }
  CHECK(tally.checksum == 0);
  /* Half, because a loop's clock may be coarse, and noting the memory is left out of the time. */
  CHECK(spent.elapsed >= longest / 2 * MILLISECOND);
}

static void *pong_thread(void *unused) {
  pongs.run();
  return unused;
}

void pingpong_run(void (*ping)(void), void (*pong)(void)) {
  pthread_t thread;
  pongs.run = pong;
  CHECK(pthread_create(&thread, NULL, pong_thread, NULL) == 0);
  workload_begin();
  ping();
  workload_end();
  CHECK(pthread_join(thread, NULL) == 0);
  CHECK(pongs.count == plan.count);
}

bool pong_returned(void) { return ++pongs.count == plan.count; }

const char *file_create(void) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/page.bin", plan.directory);
  FILE *file = fopen(path, "we");
  CHECK(file);
  CHECK(fwrite(block, FILE_SIZE, 1, file) == 1);
  CHECK(fclose(file) == 0);
  return path;
}

void file_check(char *data, int64_t size_by_stat, int64_t size_read) {
  CHECK(size_by_stat == FILE_SIZE && size_read == FILE_SIZE);
  CHECK(memcmp(data, block, FILE_SIZE) == 0);
  data[FILE_SIZE - 1] ^= 1;
}

void *allocate(long count, size_t size) {
  void *memory = calloc(count, size);
  CHECK(memory);
  return memory;
}
