/* Finds the process's libuv and attaches to it, or leaves the program on its own loop.
 *
 * The layer is loaded into programs without libuv too, and libuv may be loaded late and privately,
 * so it is found by reading symbol tables, never by linking to it. The constructor deals with a
 * libuv that is there at start, and the first loop with one that came later. After the first loop
 * the decision stands. */
#include "host.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "attach/environment.h"
#include "attach/survey.h"

enum { MAX_HOSTS = 8, NEWEST_VERSION = 0x013500 };

typedef struct host {
  elf_image image;
  const char *path;
  bool needs_jumps; /* some of its callers would not be bound to the layer */
} host;

/* What is loaded now. It is never kept, since a library may be unloaded. */
typedef struct hosts {
  host list[MAX_HOSTS];
  size_t count;
  bool past_program, past_layer, has_more;
  bool other_libc; /* the program's structs and constants may not be the layer's */
} hosts;

/* Written under `deciding`, or by the constructor. Its release publishes layer_targets. */
static _Atomic enum { UNSEEN, SURVEYED, ATTACHED, OWN_LOOP } state;
static pthread_mutex_t deciding = PTHREAD_MUTEX_INITIALIZER;

static atomic_uint known_version; /* only a cache, so it orders nothing */

/* The first instructions of a uv_replace_allocator that now jumps to ours. */
static struct {
  uintptr_t function;
  unsigned char bytes[JUMP_SIZE];
} displaced[MAX_HOSTS];
static size_t displaced_count;

static bool holds(const elf_image *image, uintptr_t address) {
  return elf_bytes(image, address - image->base, 1);
}

static int add_host(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  hosts *found = context;
  elf_image image;
  elf_from_memory(&image, object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum);
  if (!found->past_program) found->other_libc = is_other_linker(elf_interpreter(&image));
  found->past_program = true;
  if (holds(&image, (uintptr_t)add_host))
    found->past_layer = true;
  else if (found->count == MAX_HOSTS)
    found->has_more |= exports_libuv(&image);
  else if (exports_libuv(&image))
    found->list[found->count++] =
        (host){image, object->dlpi_name, !found->past_layer || !is_libuv_path(object->dlpi_name)};
  return 0;
}

static void find_hosts(hosts *found) {
  *found = (hosts){0};
  dl_iterate_phdr(add_host, found);
}

/* 0 if the host lacks the function. */
static uintptr_t address_in(const host *owner, const char *name) {
  const Elf64_Sym *function = elf_function(&owner->image, name);
  return function ? owner->image.base + function->st_value : 0;
}

/* A build from between two releases has the number of the earlier one. */
static unsigned version_of(const host *owner) {
  uintptr_t function = address_in(owner, "uv_version");
  unsigned version = function ? ((unsigned (*)(void))function)() : NEWEST_VERSION;
  return version < 0x013500 && address_in(owner, "uv_write_nwritten") ? 0x013500 : version;
}

unsigned host_version(void) {
  unsigned version = atomic_load_explicit(&known_version, memory_order_relaxed);
  if (version) return version;
  hosts found;
  find_hosts(&found);
  version = found.count ? version_of(found.list) : NEWEST_VERSION;
  atomic_store_explicit(&known_version, version, memory_order_relaxed);
  return version;
}

/* The code stays executable throughout. Another thread may be running it, and a policy that forbids
 * writable code may also forbid making it executable again. */
static int set_writable(const host *owner, uintptr_t first, uintptr_t end, bool writable) {
  uintptr_t start = first - first % (uintptr_t)getpagesize();
  int protection = code_protection(&owner->image) | (writable ? PROT_WRITE : 0);
  return mprotect((void *)start, end - start, protection) ? -errno : 0;
}

/* arm64's instruction cache does not see what is written as data. */
static void publish_code(unsigned char *code, size_t size) {
  __builtin___clear_cache((char *)code, (char *)code + size);
}

/* The jump is there before a branch leads to it. */
static void redirect(const jump *function, uintptr_t base) {
  unsigned char *from = (unsigned char *)(base + function->from);
  unsigned char *at = (unsigned char *)(base + function->at);
  write_jump(at, (uintptr_t)layer_targets[function->index]);
  publish_code(at, JUMP_SIZE);
  if (at == from) return;
  write_branch(from, function->size, at - from);
  publish_code(from, function->size);
}

/* Writes all of the survey's jumps, or none. */
static bool write_jumps(survey *plan, const host *owner) {
  const jump *last = &plan->jumps[plan->jump_count - 1];
  uintptr_t base = owner->image.base, first = base + plan->jumps[0].from;
  uintptr_t end = base + last->from + last->size;
  int error = set_writable(owner, first, end, true);
  if (error)
    return survey_fails(plan,
                        "its libuv is linked in, and this process may not make code writable (%s); "
                        "lift that rule (MemoryDenyWriteExecute in systemd), or use a build that "
                        "links to libuv.so",
                        strerrorname_np(-error));
  uintptr_t function = address_in(owner, "uv_replace_allocator");
  if (function) memcpy(displaced[displaced_count].bytes, (void *)function, JUMP_SIZE);
  displaced[displaced_count++].function = function;
  for (const jump *each = plan->jumps; each <= last; each++) redirect(each, base);
  set_writable(owner, first, end, false);
  return true;
}

/* A library that is loaded late gets no jumps, since its code may be running. */
static bool survey_host(survey *plan, const host *owner, bool at_start) {
  const elf_image *image = &owner->image;
  bool possible = at_start && owner->needs_jumps
                      ? survey_for_jumps(plan, image)
                      : survey_for_binding(plan, image) &&
                            (is_libuv_path(owner->path) || survey_calls(plan, image));
  return possible && (version_of(owner) >> 16 == 1 ||
                      survey_fails(plan, "its libuv is not of version 1; use libuv 1.44 to 1.53"));
}

/* Gives the host that stands in the way, or NULL. No jump is written until all have passed. */
static const host *attach_all(survey *plan, const hosts *found, bool at_start) {
  if (found->has_more) {
    survey_fails(plan, "it has more than 8 copies of libuv; link its libraries to libuv.so");
    return found->list;
  }
  const host *end = found->list + found->count;
  if (found->count && found->other_libc) {
    survey_fails(plan, OTHER_LIBC_OBSTACLE);
    return found->list;
  }
  for (const host *owner = found->list; owner < end; owner++)
    if (!survey_host(plan, owner, at_start)) return owner;
  for (const host *owner = found->list; at_start && owner < end; owner++) {
    if (!owner->needs_jumps) continue;
    if (found->count > 1) survey_for_jumps(plan, &owner->image);
    if (!write_jumps(plan, owner)) return owner;
  }
  return NULL;
}

/* A copy that is linked in may lack functions, which then come from the first that has them. */
static void keep_own_loop(const hosts *found, const host *owner, const char *obstacle) {
  const char *pid = getenv(COMMAND_PID_VARIABLE), *reported = getenv(REPORTED_VARIABLE);
  if (!getenv(FLAGS_VARIABLE) && pid && strtol(pid, NULL, 10) == getpid()) {
    fprintf(stderr, "rondo: cannot attach to %s: %s\n", program_invocation_name, obstacle);
    _exit(EXIT_CANNOT_RUN);
  }
  if (!reported || strcmp(reported, obstacle) != 0)
    report_own_loop(program_invocation_name, obstacle);
  for (int index = 0; index < LAYER_FUNCTION_COUNT; index++) {
    uintptr_t function = address_in(owner, layer_names[index]);
    for (size_t i = 0; i < found->count && !function; i++)
      function = address_in(&found->list[i], layer_names[index]);
    if (function) layer_targets[index] = (void (*)(void))function;
  }
  state = OWN_LOOP;
}

__attribute__((constructor)) static void attach_at_start(void) {
  int saved = errno;
  hosts found;
  survey plan;
  find_hosts(&found);
  /* The constructor of a library that comes before this one may have made a loop already. */
  const host *failed = state == OWN_LOOP ? NULL : attach_all(&plan, &found, true);
  if (failed && state == UNSEEN) {
    keep_own_loop(&found, failed, plan.obstacle);
    setenv(REPORTED_VARIABLE, plan.obstacle, 1);
  }
  if (found.count && state == UNSEEN) state = SURVEYED;
  errno = saved;
}

/* If libuv's own code is what calls the layer, the program has gone around it. */
static const host *find_bypassed(survey *plan, const hosts *found, const void *caller,
                                 bool from_loop_init) {
  for (const host *owner = found->list; owner < found->list + found->count; owner++) {
    if (!holds(&owner->image, (uintptr_t)caller)) continue;
    if (!from_loop_init && !is_libuv_path(owner->path)) continue;
    survey_fails(plan,
                 "it looks functions up in libuv's own handle, as an FFI does, which passes rondo "
                 "by; look them up in RTLD_DEFAULT");
    return owner;
  }
  return NULL;
}

static void attach_at_first_loop(const void *caller, bool from_loop_init) {
  hosts found;
  survey plan;
  find_hosts(&found);
  const host *failed = NULL;
  if (!displaced_count) failed = find_bypassed(&plan, &found, caller, from_loop_init);
  if (!failed && state == UNSEEN) failed = attach_all(&plan, &found, false);
  if (!failed) {
    state = ATTACHED;
    return;
  }
  dlopen(failed->path, RTLD_LAZY | RTLD_NOLOAD); /* The table will lead into it for good. */
  keep_own_loop(&found, failed, plan.obstacle);
}

bool host_is_attached(const void *caller, bool from_loop_init) {
  if (state < ATTACHED) {
    pthread_mutex_lock(&deciding);
    if (state < ATTACHED) attach_at_first_loop(caller, from_loop_init);
    pthread_mutex_unlock(&deciding);
  }
  return state == ATTACHED;
}

/* Swaps a function's first instructions with `bytes`: 0 or a negative errno. */
static int exchange_code(const host *owner, uintptr_t function, unsigned char bytes[JUMP_SIZE]) {
  int error = set_writable(owner, function, function + JUMP_SIZE, true);
  if (error) return error;
  unsigned char present[JUMP_SIZE];
  memcpy(present, (void *)function, JUMP_SIZE);
  memcpy((void *)function, bytes, JUMP_SIZE);
  memcpy(bytes, present, JUMP_SIZE);
  publish_code((unsigned char *)function, JUMP_SIZE);
  set_writable(owner, function, function + JUMP_SIZE, false);
  return 0;
}

static int call_replace_allocator(uintptr_t function, const host_allocator *allocator) {
  typedef int (*replace_fn)(void *(*)(size_t), void *(*)(void *, size_t), void *(*)(size_t, size_t),
                            void (*)(void *));
  return ((replace_fn)function)(allocator->allocate, allocator->reallocate,
                                allocator->allocate_zeroed, allocator->release);
}

/* If the function now jumps to the layer, its own instructions go back for the length of the call.
 * libuv allows no other thread to be using the allocator meanwhile. */
static int share_with(const host *owner, uintptr_t function, const host_allocator *allocator) {
  for (size_t i = 0; i < displaced_count; i++) {
    if (displaced[i].function != function) continue;
    int error = exchange_code(owner, function, displaced[i].bytes);
    if (error) return error;
    error = call_replace_allocator(function, allocator);
    exchange_code(owner, function, displaced[i].bytes);
    return error;
  }
  return call_replace_allocator(function, allocator);
}

int host_share_allocator(const host_allocator *allocator) {
  hosts found;
  find_hosts(&found);
  int error = 0;
  for (size_t i = 0; i < found.count && !error; i++) {
    uintptr_t function = address_in(&found.list[i], "uv_replace_allocator");
    if (function) error = share_with(&found.list[i], function, allocator);
  }
  return error;
}
