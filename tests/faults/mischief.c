#include "mischief.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/seeded.h"
#include "support/temp_dir.h"

enum { DEEDS_PER_SEED = 1500, MAX_DEEDS = 64, MAX_KINDS = 40, PATIENCE_SECONDS = 60 };

static struct {
  uint64_t random;
  const deed *deeds;
  unsigned weights[MAX_DEEDS], total_weight;
  unsigned calm; /* one callback in so many does anything */
  int left;
  bool in_deed, nested;
} seed;

static struct {
  const char *name;
  unsigned long count;
} kinds[MAX_KINDS];

static char last_words[64];

unsigned below(unsigned limit) { return (unsigned)seeded_below(&seed.random, limit); }

bool mischief_is_over(void) { return seed.left <= 0; }

static void count_callback(const char *kind) {
  size_t i = 0;
  while (kinds[i].name && strcmp(kinds[i].name, kind) != 0) CHECK(++i < MAX_KINDS);
  kinds[i].name = kind;
  kinds[i].count++;
}

void mischief(const char *kind, void *self) {
  CHECK(!seed.in_deed); /* No callback runs inside the call that started it. */
  count_callback(kind);
  for (unsigned deeds = below(seed.calm) ? 0 : below(4); deeds && !mischief_is_over(); deeds--) {
    size_t chosen = 0;
    for (unsigned mark = below(seed.total_weight); mark >= seed.weights[chosen];)
      mark -= seed.weights[chosen++];
    seed.left--;
    seed.in_deed = true;
    seed.deeds[chosen].act(self);
    seed.in_deed = false;
  }
}

void mischief_nest(void (*run)(void)) {
  if (seed.nested) return;
  seed.in_deed = false;
  seed.nested = true;
  run();
  seed.nested = false;
}

enum { PERIOD = PAYLOAD_SIZE / 2 - 1 };

const char *bytes_from(size_t position) {
  static char twice[2 * PERIOD + 1];
  static bool filled;
  for (size_t i = 0; !filled && i < sizeof twice; i++) twice[i] = payload()[i % PERIOD];
  filled = true;
  return twice + position % PERIOD;
}

void check_bytes(size_t *position, const char *data, size_t size) {
  for (size_t part; size; size -= part, data += part, *position += part) {
    part = size < PERIOD ? size : PERIOD;
    CHECK(!memcmp(data, bytes_from(*position), part));
  }
}

static void choose_deeds(const deed *deeds, size_t count) {
  CHECK(count <= MAX_DEEDS);
  seed.deeds = deeds;
  seed.total_weight = 0;
  for (size_t i = 0; i < count; i++)
    seed.total_weight += seed.weights[i] = i == 0 || below(3) ? deeds[i].weight : 0;
  seed.calm = 1 + below(2) * below(16);
  seed.left = DEEDS_PER_SEED / (int)(1 + seed.calm / 2);
}

static unsigned long number_from(const char *variable, unsigned long otherwise) {
  return getenv(variable) ? strtoul(getenv(variable), NULL, 10) : otherwise;
}

static void name_the_seed(int signal) {
  (void)!write(STDERR_FILENO, last_words, strlen(last_words));
  _exit(128 + signal);
}

void mischief_run_seeds(const deed *deeds, size_t count, void (*play)(void)) {
  CHECK(chdir(temp_dir()) == 0);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGALRM, name_the_seed);
  signal(SIGABRT, name_the_seed);
  int fds = count_open_fds();
  unsigned long first = number_from("HOSTILE_FIRST", 1), seeds = number_from("HOSTILE_SEEDS", 20);
  for (unsigned long number = first; number < first + seeds; number++) {
    snprintf(last_words, sizeof last_words, "failed or hung with HOSTILE_FIRST=%lu\n", number);
    alarm(PATIENCE_SECONDS);
    seed.random = number;
    choose_deeds(deeds, count);
    play();
    CHECK(count_open_fds() == fds);
  }
  printf("%lu seeds; callbacks:", seeds);
  for (size_t i = 0; kinds[i].name; i++) printf(" %s %lu", kinds[i].name, kinds[i].count);
  printf("\n");
}
