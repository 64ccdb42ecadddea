/* Finds the process's libuv and attaches to it. The layer is loaded into programs without libuv
 * too, and libuv may be loaded late and privately, so it is found by reading symbol tables, never
 * by linking to it. */
#include "host.h"

#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "attach/environment.h"
#include "attach/redirect.h"

enum { MAX_HOSTS = 8, NEWEST_VERSION = 0x013400 };

typedef struct host {
  elf_image image;
  bool needs_jumps; /* some of its callers would not be bound to the layer */
} host;

/* What is loaded now. It is never kept, since a library may be unloaded. */
typedef struct census {
  elf_image layer;
  host hosts[MAX_HOSTS];
  size_t host_count;
} census;

/* Set once a libuv has been accepted. */
static atomic_uint accepted_version;

/* The first instructions of a uv_replace_allocator that now jumps to ours. */
static struct {
  uintptr_t function;
  unsigned char bytes[JUMP_SIZE];
} displaced[MAX_HOSTS];
static size_t displaced_count;

static _Noreturn void refuse_to_attach(const char *obstacle) {
  dprintf(STDERR_FILENO, "rondo: cannot attach to %s: %s\n", program_invocation_name, obstacle);
  _exit(EXIT_CANNOT_RUN);
}

static int count_in(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  census *found = context;
  elf_image image;
  elf_from_memory(&image, object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum);
  if (elf_bytes(&image, (uintptr_t)count_in - image.base, 1)) {
    found->layer = image;
  } else if (exports_libuv(&image)) {
    if (found->host_count == MAX_HOSTS)
      refuse_to_attach("it has more than 8 copies of libuv; link its libraries to libuv.so");
    bool precedes_layer = !found->layer.segments;
    found->hosts[found->host_count++] =
        (host){image, .needs_jumps = precedes_layer || !is_libuv_path(object->dlpi_name)};
  }
  return 0;
}

static void take_census(census *found) {
  *found = (census){0};
  dl_iterate_phdr(count_in, found);
}

/* 0 if the host lacks the function. */
static uintptr_t address_in(const host *owner, const char *name) {
  const Elf64_Sym *function = elf_function(&owner->image, name);
  return function ? owner->image.base + function->st_value : 0;
}

static bool write_jumps(survey *plan, const host *owner, const elf_image *layer) {
  if (!survey_for_jumps(plan, &owner->image, layer)) return false;
  uintptr_t function = address_in(owner, "uv_replace_allocator");
  if (function) memcpy(displaced[displaced_count].bytes, (void *)function, JUMP_SIZE);
  int error = redirect_all(plan, &owner->image, layer);
  if (error) {
    snprintf(plan->obstacle, sizeof plan->obstacle,
             "its libuv is linked in, and this process may not make code writable (%s); lift that "
             "rule (MemoryDenyWriteExecute in systemd), or use a build that links to libuv.so",
             strerrorname_np(-error));
    return false;
  }
  displaced[displaced_count++].function = function;
  return true;
}

static bool is_the_command(void) {
  const char *pid = getenv(COMMAND_PID_VARIABLE);
  return pid && strtol(pid, NULL, 10) == getpid();
}

/* Whether the constructor has surveyed a libuv and found nothing in the way. */
static bool attached_at_start;

/* A child that cannot be attached keeps its own loop if it has one linked in. With a shared libuv
 * it is bound to the layer already, so host_check stops it if it ever makes a loop. */
__attribute__((constructor)) static void attach(void) {
  int saved = errno;
  census found;
  take_census(&found);
  for (size_t i = 0; i < found.host_count; i++) {
    const host *owner = &found.hosts[i];
    survey plan;
    attached_at_start = owner->needs_jumps ? write_jumps(&plan, owner, &found.layer)
                                           : survey_for_binding(&plan, &owner->image, &found.layer);
    if (attached_at_start) continue;
    if (is_the_command()) refuse_to_attach(plan.obstacle);
    break;
  }
  errno = saved;
}

static unsigned accept_host(void) {
  census found;
  take_census(&found);
  for (size_t i = 0; i < found.host_count && !attached_at_start; i++) {
    survey plan;
    if (!survey_for_binding(&plan, &found.hosts[i].image, &found.layer))
      refuse_to_attach(plan.obstacle);
  }
  uintptr_t function = found.host_count ? address_in(&found.hosts[0], "uv_version") : 0;
  unsigned version = function ? ((unsigned (*)(void))function)() : NEWEST_VERSION;
  if (version >> 16 != 1) refuse_to_attach("its libuv is not of version 1; use libuv 1.44 to 1.52");
  atomic_store_explicit(&accepted_version, version, memory_order_relaxed);
  return version;
}

unsigned host_version(void) {
  unsigned version = atomic_load_explicit(&accepted_version, memory_order_relaxed);
  return version ? version : accept_host();
}

void host_check(void) { host_version(); }

void host_check_not_bypassed(void) {
  if (!atomic_load_explicit(&accepted_version, memory_order_relaxed))
    refuse_to_attach(
        "it looks functions up in libuv's own handle, as an FFI does, which passes rondo by; look "
        "them up in RTLD_DEFAULT, or run it without rondo");
}

static int call_replace_allocator(uintptr_t function, const host_allocator *allocator) {
  typedef int (*replace_fn)(void *(*)(size_t), void *(*)(void *, size_t), void *(*)(size_t, size_t),
                            void (*)(void *));
  return ((replace_fn)function)(allocator->allocate, allocator->reallocate,
                                allocator->allocate_zeroed, allocator->release);
}

/* If the function now jumps to the layer, its own instructions go back for the length of the call.
 * libuv allows no other thread to be using the allocator meanwhile. */
static int share_with(uintptr_t function, const host_allocator *allocator) {
  for (size_t i = 0; i < displaced_count; i++) {
    if (displaced[i].function != function) continue;
    int error = redirect_exchange(function, displaced[i].bytes);
    if (error) return error;
    error = call_replace_allocator(function, allocator);
    redirect_exchange(function, displaced[i].bytes);
    return error;
  }
  return call_replace_allocator(function, allocator);
}

int host_share_allocator(const host_allocator *allocator) {
  census found;
  take_census(&found);
  int error = 0;
  for (size_t i = 0; i < found.host_count && !error; i++) {
    uintptr_t function = address_in(&found.hosts[i], "uv_replace_allocator");
    if (function) error = share_with(function, allocator);
  }
  return error;
}
