#include "schedule/thread_scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/monotonic.h"

enum { MAX_DEPTH = 32, CPU_FIELD = 11, LONGEST_WAIT_FACTOR = 40 };

static bool read_fact(int pid, int tid, const char *name, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
  if (fd >= 0) close(fd);
  text[length < 0 ? 0 : length] = 0;
  return length >= 0;
}

thread_facts thread_inspect(int pid, int tid) {
  char text[320];
  char *field = read_fact(pid, tid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
  if (!field || !field[1] || strchr("ZX", field[2])) return (thread_facts){0};
  thread_facts facts = {.state = field[2], .parent = (int)strtol(field + 3, &field, 10)};
  for (int i = 2; i < CPU_FIELD; i++) strtoll(field, &field, 10);
  rondo_time ticks = strtoull(field, &field, 10);
  facts.cpu =
      (ticks + strtoull(field, NULL, 10)) * (RONDO_SECOND / (rondo_time)sysconf(_SC_CLK_TCK));
  return facts;
}

typedef struct walk {
  thread_scan found;
  int self;
  bool skip_waiting, descends;
  bool visited[MAX_ACTORS];
} walk;

static const actor *actor_of(int tid) {
  EACH_ACTOR (each)
    if (each->state >= ACTOR_JOINING && each->tid == tid) return each;
  return NULL;
}

static bool note_visit(walk *walk, int pid) {
  bool has_actor = false;
  for (unsigned i = 0; i < this_world->actor_limit; i++) {
    if (this_world->actors[i].state < ACTOR_JOINING || this_world->actors[i].pid != pid) continue;
    has_actor = walk->visited[i] = true;
  }
  return has_actor;
}

/* Vitest keeps an esbuild running, which does nothing unless it is asked over its pipe. */
static bool is_runners_compiler(int pid) {
  char name[32];
  if (!format_from(2) || !read_fact(pid, pid, "comm", name, sizeof name) ||
      strcmp(name, "esbuild\n") != 0)
    return false;
  int parent = thread_inspect(pid, pid).parent;
  EACH_ACTOR (each)
    if (each->state >= ACTOR_JOINING && each->pid == parent && each->launcher) return true;
  return false;
}

/* Only a process of the world can end a wait for a child, a pipe or a socket pair. */
static void judge_foreign(thread_scan *found, int pid, int tid) {
  char place[64];
  read_fact(pid, tid, "wchan", place, sizeof place);
  if (strstr(place, "do_wait") || strstr(place, "sigsuspend")) return;
  found->foreign_reader = true;
  if (strcmp(place, "0") == 0 && thread_inspect(pid, tid).state != 'S')
    found->busy = true;
  else if (is_runners_compiler(pid))
    found->busy |= strstr(place, "nanosleep") != NULL; /* Go's monitor naps while it has work. */
  else if (!strstr(place, "pipe_") && !strstr(place, "unix_stream") && !strstr(place, "alloc_send"))
    found->foreign_sleeper = true;
}

static void visit_process(walk *walk, int pid, unsigned depth);

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of processes, and at most MAX_DEPTH
static void visit_children(walk *walk, int pid, int tid, unsigned depth) {
  char text[2048];
  if (!read_fact(pid, tid, "children", text, sizeof text))
    walk->found.foreign_sleeper |= this_world->spawn_count > 1 && thread_inspect(pid, tid).state;
  char *next = text;
  for (long child; (child = strtol(next, &next, 10)) > 0;)
    visit_process(walk, (int)child, depth + 1);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void visit_thread(walk *walk, int pid, int tid, bool foreign, unsigned depth) {
  const actor *actor = actor_of(tid);
  bool skips = tid == walk->self || (walk->skip_waiting && actor && actor->state != ACTOR_RUNNING);
  thread_facts facts = skips ? (thread_facts){0} : thread_inspect(pid, tid);
  if (facts.state == 'R' || facts.state == 'D') {
    walk->found.busy = true;
    walk->found.cpu += facts.cpu;
  } else if (!skips && !facts.state && tid != pid) {
    walk->found.busy = true; /* It is dying, and its process has not ended until it is gone. */
  } else if (facts.state && foreign) {
    judge_foreign(&walk->found, pid, tid);
  }
  if (walk->descends && (foreign || actor || tid == pid)) visit_children(walk, pid, tid, depth);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void visit_process(walk *walk, int pid, unsigned depth) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/task", pid);
  DIR *threads = depth < MAX_DEPTH ? opendir(path) : NULL;
  if (!threads) return;
  bool foreign = !note_visit(walk, pid) && pid != getpid();
  walk->found.has_foreign |= foreign;
  for (struct dirent *entry; (entry = readdir(threads));)
    if (entry->d_name[0] != '.')
      visit_thread(walk, pid, (int)strtol(entry->d_name, NULL, 10), foreign, depth);
  closedir(threads);
}

static thread_scan scan_once(bool skip_waiting) {
  walk walk = {.self = gettid(), .skip_waiting = skip_waiting, .descends = true};
  visit_process(&walk, this_world->root, 0);
  for (unsigned i = 0; i < this_world->actor_limit; i++) /* orphans */
    if (this_world->actors[i].state >= ACTOR_JOINING && !walk.visited[i])
      visit_process(&walk, this_world->actors[i].pid, 0);
  return walk.found;
}

/* A scan is no snapshot: a process that was found asleep may be woken by one that then falls
 * asleep or ends before its turn. */
thread_scan scan_world(bool skip_waiting) {
  thread_scan found = scan_once(skip_waiting);
  return found.busy || !(found.has_foreign || this_world->expects_activity)
             ? found
             : scan_once(skip_waiting);
}

thread_scan scan_own_threads(void) {
  walk walk = {.self = gettid(), .skip_waiting = true};
  visit_process(&walk, getpid(), 0);
  return walk.found;
}

bool busy_for(busy_meter *meter, rondo_time cpu, rondo_time limit) {
  rondo_time now = monotonic_now();
  if (!meter->began) meter->began = now;
  /* The sum leaps when a thread that has run before becomes busy. */
  else if (cpu > meter->last_cpu && cpu - meter->last_cpu <= 4 * 10 * RONDO_MILLISECOND)
    meter->used += cpu - meter->last_cpu;
  meter->last_cpu = cpu;
  rondo_time waited = now - meter->began;
  return (meter->used >= limit && waited >= limit) || waited >= LONGEST_WAIT_FACTOR * limit;
}
