#include "schedule/world.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <rondo/private/tools.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/options.h"
#include "os/monotonic.h"
#include "schedule/clock_reads.h"
#include "schedule/date.h"
#include "schedule/decisions.h"
#include "schedule/hash.h"
#include "schedule/scheduler.h"

/* Its last character counts the changes to world_state, which only one release ever reads. */
#define MAGIC "rondo world 2"

/* Timers then fall in the same slots of the wheel in every run. */
#define START_GRAIN (RONDO_TIMER_GRAIN << 24)

world_state *this_world;

static bool world_is_shared;

static world_state *map(int fd) {
  void *state = mmap(NULL, sizeof(world_state), PROT_READ | PROT_WRITE,
                     MAP_NORESERVE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), fd, 0);
  return state == MAP_FAILED ? NULL : state;
}

static int map_new(rondo_world *world, const char *path) {
  int fd = path ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
  if (path && fd < 0) return -errno;
  /* A page that found no room later would end its process with SIGBUS. */
  int error = path ? -posix_fallocate(fd, 0, sizeof(world_state)) : 0;
  if (!error && (!path || (world->path = strdup(path)))) world->state = map(fd);
  if (!error && !world->state) error = -errno;
  if (path) close(fd);
  if (path && error) unlink(path);
  return error;
}

int rondo_world_create(rondo_world **out, const char *path, const rondo_schedule *schedule,
                       unsigned flags) {
  if (!out || flags & ~(unsigned)(RONDO_WORLD_PLACES | RONDO_WORLD_NOTES) ||
      (schedule && !schedule_is_valid(schedule)))
    return -EINVAL;
  rondo_world *world = calloc(1, sizeof *world);
  int error = world ? map_new(world, path) : -ENOMEM;
  if (error) {
    if (world) free(world->path);
    free(world);
    return error;
  }
  world_state *state = world->state;
  memcpy(state->magic, MAGIC, sizeof MAGIC);
  state->flags = flags;
  state->start = (monotonic_now() / START_GRAIN + 1) * START_GRAIN;
  state->now = state->start;
  state->owner = path ? getpid() : 0;
  state->has_schedule = schedule;
  state->spawn_count = 1;
  state->text_size = 1;
  if (schedule)
    schedule_copy(&state->schedule, schedule);
  else
    rondo_schedule_init(&state->schedule);
  date_begin(state);
  clock_reads_begin(state);
  randomness_begin(state);
  *out = world;
  return 0;
}

void rondo_world_leave(void) {
  actor_leave();
  hooks_install(false);
  this_world = NULL;
}

rondo_world *rondo_world_share(rondo_world *world) {
  world->shares++;
  return world;
}

void rondo_world_destroy(rondo_world *world) {
  if (!world || world->shares-- > 0) return;
  if (this_world == world->state) rondo_world_leave();
  if (world->state->owner == getpid()) rondo_world_end(world);
  munmap(world->state, sizeof(world_state));
  if (world->path) unlink(world->path);
  free(world->path);
  free(world);
}

/* The child of a fork has a copy of a private world, in which it is alone. */
static void after_fork(void) {
  this_actor = NULL;
  if (!this_world || world_is_shared) return;
  memset(this_world->actors, 0, this_world->actor_limit * sizeof(actor));
  this_world->holder = 0;
  this_world->root = getpid();
}

static void follow_forks(void) { pthread_atfork(NULL, NULL, after_fork); }

static void enter(world_state *state, bool shared) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, follow_forks);
  atomic_compare_exchange_strong(&state->root, &(int){0}, getpid());
  world_is_shared = shared;
  this_world = state;
  hooks_install(true);
}

int rondo_world_enter(rondo_world *world) {
  if (!world || this_world) return world ? -EBUSY : -EINVAL;
  enter(world->state, world->path != NULL);
  return 0;
}

bool rondo_in_world(void) { return this_world; }

/* Before the program's own constructors, since some of those read the clock. A process that
 * outlives its world finds no file, and runs as it would have without. */
__attribute__((constructor(101))) static void enter_if_asked(void) {
  const char *path = secure_getenv(RONDO_WORLD_VARIABLE);
  if (!path) return;
  int saved = errno, fd = open(path, O_RDWR | O_CLOEXEC);
  struct stat file;
  bool fits = fd >= 0 && fstat(fd, &file) == 0 && file.st_size == sizeof(world_state);
  world_state *state = fits ? map(fd) : NULL;
  if (state && memcmp(state->magic, MAGIC, sizeof MAGIC) == 0) enter(state, true);
  if (this_world) lent_variables_remember();
  if (fd >= 0) close(fd);
  errno = saved;
}

static struct {
  pthread_mutex_t lock;
  rondo_world *world;
  unsigned users;
} implicit = {.lock = PTHREAD_MUTEX_INITIALIZER};

int world_retain(void) {
  pthread_mutex_lock(&implicit.lock);
  int error = this_world ? 0 : rondo_world_create(&implicit.world, NULL, NULL, 0);
  if (!error && !this_world) rondo_world_enter(implicit.world);
  implicit.users += !error;
  pthread_mutex_unlock(&implicit.lock);
  return error;
}

void world_release(void) {
  pthread_mutex_lock(&implicit.lock);
  if (--implicit.users == 0) {
    rondo_world_destroy(implicit.world);
    implicit.world = NULL;
  }
  pthread_mutex_unlock(&implicit.lock);
}

const rondo_choice *world_log_end(const rondo_world *world) {
  unsigned count = world->state->choice_count;
  return world->state->choices + (count < MAX_CHOICES ? count : MAX_CHOICES);
}

void world_log_to(world_state *world, uint32_t scope, rondo_choice choice) {
  if (world->choice_count >= MAX_CHOICES) {
    world->marks |= RONDO_WORLD_OVERFLOW;
    return;
  }
  unsigned index = atomic_fetch_add(&world->choice_count, 1) % MAX_CHOICES;
  world->choices[index] = choice;
  world->scopes[index] = scope;
}

void world_log_in(uint32_t scope, rondo_choice choice) { world_log_to(this_world, scope, choice); }

void world_log(rondo_choice choice) { world_log_in(this_actor ? this_actor->scope : 0, choice); }

uint32_t rondo_world_scope_of(const rondo_world *world, const rondo_choice *choice) {
  return world->state->scopes[choice - world->state->choices];
}

uint32_t world_text(const char *text) {
  uint32_t hash = 0, size = (uint32_t)strnlen(text, TEXT_SIZE) + 1;
  for (const char *at = text; *at; at++) hash = mix(hash, (unsigned char)*at);
  atomic_uint *slot = &this_world->text_slots[hash % TEXT_SLOTS];
  if (*slot && strcmp(this_world->text + *slot, text) == 0) return *slot;
  if (this_world->text_size + size >= TEXT_SIZE) return 0;
  uint32_t place = atomic_fetch_add(&this_world->text_size, size);
  if (place + size >= TEXT_SIZE) return 0;
  memcpy(this_world->text + place, text, size);
  *slot = place;
  return place;
}

const char *rondo_world_text(const rondo_world *world, uint32_t place) {
  return world && place < TEXT_SIZE ? world->state->text + place : "";
}

int rondo_world_get_report(const rondo_world *world, rondo_world_report *report) {
  if (!world) return -EINVAL;
  const world_state *state = world->state;
  rondo_world_report ours = {.choices = state->choices,
                             .choice_count = (size_t)(world_log_end(world) - state->choices),
                             .marks = state->marks,
                             .loops = state->loops,
                             .steps = state->events,
                             .elapsed = state->now - state->start,
                             .stuck = state->stuck};
  return options_write(report, &ours, sizeof ours);
}
