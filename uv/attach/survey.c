#include "survey.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool survey_fails(survey *result, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result->obstacle, sizeof result->obstacle, format, arguments);
  va_end(arguments);
  return false;
}

static bool is_uv_name(const char *name) {
  return name[0] == 'u' && name[1] == 'v' && name[2] == '_';
}

bool exports_libuv(const elf_image *image) {
  return elf_function(image, "uv_run") && elf_function(image, "uv_loop_init");
}

bool is_libuv_path(const char *path) { return strncmp(basename(path), "libuv.so", 8) == 0; }

/* Told by a function that 1.44.0 added. A file's uv_version cannot be called. */
static bool check_age(survey *result, const elf_image *host) {
  return elf_function(host, "uv_available_parallelism") ||
         survey_fails(result, "its libuv is older than 1.44; use a newer one, such as Node 18's");
}

static bool check_known(survey *result, const char *name) {
  return !is_uv_name(name) || layer_index(name) >= 0 || is_host_helper(name) ||
         survey_fails(result,
                      "its libuv has %.80s, which rondo " RONDO_VERSION
                      " does not know; use a newer rondo, or libuv 1.44 to 1.53",
                      name);
}

bool survey_for_binding(survey *result, const elf_image *host) {
  result->jump_count = 0;
  for (size_t i = 0; i < host->symbol_count; i++) {
    const Elf64_Sym *symbol = &host->symbols[i];
    if (elf_is_function(symbol) && !check_known(result, elf_name(host, symbol))) return false;
  }
  return check_age(result, host);
}

/* A function that is not exported cannot be found, and would go on treating the layer's structs as
 * its own. Nobody exports these unless they export everything. */
static bool check_all_exported(survey *result, const elf_image *host) {
  static const char rare[][24] = {"uv_close", "uv_loop_fork", "uv_print_all_handles", "uv_walk"};
  for (size_t i = 0; i < sizeof rare / sizeof *rare; i++)
    if (!elf_function(host, rare[i]))
      return survey_fails(
          result, "it exports only part of its libuv, without %s; link it with -rdynamic", rare[i]);
  return true;
}

/* Link-time optimisation inlines libuv's functions into their callers, or has those call private
 * clones, and no jump reaches either. Clones have no exported names and a program may be stripped,
 * so this looks for two marks that such a build leaves on libuv itself:
 * - uv_fs_poll_start no longer calls uv_now. That is in another source file and is a single load,
 *   so it is inlined if anything is.
 * - GCC emits a callee before its caller, even without inlining. That puts uv_fs_stat between two
 *   functions of another file, whereas a linker keeps each file's code together.
 * A library that calls uv_now through the dynamic linker has left its functions replaceable. */
bool survey_calls(survey *result, const elf_image *host) {
  const Elf64_Sym *init = elf_function(host, "uv_fs_poll_init");
  const Elf64_Sym *start = elf_function(host, "uv_fs_poll_start");
  const Elf64_Sym *now = elf_function(host, "uv_now"), *stat = elf_function(host, "uv_fs_stat");
  if (!init || !start || !now || !stat) return true;
  const unsigned char *code = elf_bytes(host, start->st_value, start->st_size);
  bool calls = code && has_call(code, start->st_size, (int64_t)(now->st_value - start->st_value));
  bool mixed = init->st_value < stat->st_value && stat->st_value < start->st_value;
  return (calls && !mixed) || elf_is_relocated(host, now) ||
         survey_fails(result,
                      "its libuv is linked in with calls inlined or cloned (LTO), or is only a "
                      "stand-in; build libuv without -flto, or link to libuv.so");
}

static bool no_room(survey *result, const char *name) {
  return survey_fails(result,
                      "its libuv is packed too tightly for a jump at %.80s; build it with "
                      "-falign-functions=16 and without code folding, or link it to libuv.so",
                      name);
}

static int by_origin(const void *left, const void *right) {
  uint64_t a = ((const jump *)left)->from, b = ((const jump *)right)->from;
  return (a > b) - (a < b);
}

static bool list_jumps(survey *result, const elf_image *host) {
  result->jump_count = 0;
  for (int index = 0; index < LAYER_FUNCTION_COUNT; index++) {
    const Elf64_Sym *function = elf_function(host, layer_names[index]);
    if (!function) continue;
    uint32_t size = (uint32_t)room_for_jump(host, function);
    if (!size) return no_room(result, layer_names[index]);
    result->jumps[result->jump_count++] =
        (jump){function->st_value, function->st_value, size, (uint32_t)function->st_size, index};
  }
  qsort(result->jumps, result->jump_count, sizeof(jump), by_origin);
  return true;
}

/* The body of a replaced function never runs again, except for one that host.c still calls. */
static bool can_hold_jump(const jump *holder, uint64_t from) {
  return holder->size + JUMP_SIZE <= holder->function_size &&
         holder->index != INDEX_OF_uv_replace_allocator &&
         holder->from + holder->size - from + BRANCH_REACH <= 2 * (uint64_t)BRANCH_REACH;
}

/* Finds a place for the jump of each function that has room only for a branch. */
static bool place_jumps(survey *result) {
  jump *end = result->jumps + result->jump_count;
  for (jump *each = result->jumps; each < end; each++) {
    if (each->size >= JUMP_SIZE) continue;
    jump *holder = result->jumps;
    while (holder < end && !can_hold_jump(holder, each->from)) holder++;
    if (holder == end) return no_room(result, layer_names[each->index]);
    each->at = holder->from + holder->size;
    holder->size += JUMP_SIZE;
  }
  return true;
}

static int by_cover(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const jump *each = element;
  return address < each->from ? -1 : address - each->from >= each->size;
}

/* A jump may cover the start of no function but its own: not a neighbour, and not one that the
 * linker has folded into it. */
static bool check_neighbour(survey *result, const char *name, uint64_t address) {
  const jump *cover = bsearch(&address, result->jumps, result->jump_count, sizeof(jump), by_cover);
  if (cover && strcmp(layer_names[cover->index], name) == 0) return true;
  return check_known(result, name) && (!cover || no_room(result, name));
}

typedef struct range {
  uint64_t low, span;
} range;

/* Gives how many stretches of code lie near a cluster of jumps. */
static size_t find_clusters(const survey *result, range clusters[LAYER_FUNCTION_COUNT]) {
  enum { NEAR = 32 * 1024 };
  const jump *jumps = result->jumps;
  size_t count = 0;
  for (size_t first = 0, last = 0; first < result->jump_count; first = ++last) {
    while (last + 1 < result->jump_count && jumps[last + 1].from - jumps[last].from < 2 * NEAR)
      last++;
    uint64_t margin = first == last ? jumps[first].size : NEAR, low = jumps[first].from - margin;
    clusters[count++] = (range){low, jumps[last].from + margin - low};
  }
  return count;
}

/* Node exports up to 90,000 functions, and reading all their names would take longer than the rest
 * of attaching. A linker keeps libuv's code together, but for a few cold functions, so in a large
 * table only what lies near a cluster of jumps counts. */
static bool check_neighbours(survey *result, const elf_image *host) {
  enum { LARGE_TABLE = 10000 };
  range clusters[LAYER_FUNCTION_COUNT] = {{0, UINT64_MAX}};
  size_t count = host->symbol_count < LARGE_TABLE ? 1 : find_clusters(result, clusters);
  for (const Elf64_Sym *symbol = host->symbols, *end = symbol + host->symbol_count; symbol < end;
       symbol++) {
    bool near = false;
    for (size_t i = 0; i < count; i++)
      near |= symbol->st_value - clusters[i].low <= clusters[i].span;
    if (near && elf_is_function(symbol) &&
        !check_neighbour(result, elf_name(host, symbol), symbol->st_value))
      return false;
  }
  return true;
}

bool survey_for_jumps(survey *result, const elf_image *host) {
  return check_all_exported(result, host) && check_age(result, host) &&
         survey_calls(result, host) && list_jumps(result, host) && place_jumps(result) &&
         check_neighbours(result, host);
}
