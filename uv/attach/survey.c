#include "survey.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "helpers.h"

__attribute__((format(printf, 2, 3))) static bool obstacle(survey *result, const char *format,
                                                           ...) {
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

/* Told by a function that 1.44.0 added. A file's uv_version cannot be called, nor can that of a
 * runtime that exports libuv's names only to stop the addons that call them. */
static bool check_age(survey *result, const elf_image *host) {
  return elf_function(host, "uv_available_parallelism") ||
         obstacle(result, "its libuv is older than 1.44; use a newer one, such as Node 18's");
}

static bool check_known(survey *result, const char *name, const elf_image *layer) {
  return !is_uv_name(name) || elf_function(layer, name) || is_host_helper(name) ||
         obstacle(result,
                  "its libuv has %.80s, which rondo " RONDO_VERSION
                  " does not know; use a newer rondo, or libuv 1.44 to 1.52",
                  name);
}

bool survey_for_binding(survey *result, const elf_image *host, const elf_image *layer) {
  result->jump_count = 0;
  for (size_t i = 0; i < host->symbol_count; i++) {
    const Elf64_Sym *symbol = &host->symbols[i];
    if (elf_is_function(symbol) && !check_known(result, elf_name(host, symbol), layer))
      return false;
  }
  return check_age(result, host);
}

/* A function that is not exported cannot be found, and would go on treating the layer's structs as
 * its own. Nobody exports these unless they export everything. */
static bool check_all_exported(survey *result, const elf_image *host) {
  static const char rare[][24] = {"uv_close", "uv_loop_fork", "uv_print_all_handles", "uv_walk"};
  for (size_t i = 0; i < sizeof rare / sizeof *rare; i++)
    if (!elf_function(host, rare[i]))
      return obstacle(
          result, "it exports only part of its libuv, without %s; link it with -rdynamic", rare[i]);
  return true;
}

/* The length of the instruction at `code` if it is one that assemblers and linkers pad with. */
static size_t padding_length(const unsigned char *code, size_t available) {
  if (code[0] == 0xcc) return 1;
  size_t prefixes = 0;
  while (prefixes < available && (code[prefixes] == 0x66 || code[prefixes] == 0x2e)) prefixes++;
  if (prefixes < available && code[prefixes] == 0x90) return prefixes + 1;
  if (prefixes + 3 > available || code[prefixes] != 0x0f || code[prefixes + 1] != 0x1f) return 0;
  unsigned operand = code[prefixes + 2];
  size_t index = (operand & 7) == 4, displacement = operand & 0x80 ? 4 : operand >> 6;
  return prefixes + 3 + index + displacement;
}

/* Many functions are shorter than the jump, and have room only in the padding after them. */
static bool has_room(const elf_image *host, const Elf64_Sym *function) {
  enum { WINDOW = JUMP_SIZE + 15 }; /* the longest instruction may start in the jump's last byte */
  if (function->st_size >= JUMP_SIZE) return elf_bytes(host, function->st_value, JUMP_SIZE);
  const unsigned char *code = elf_bytes(host, function->st_value, WINDOW);
  if (!code) return false;
  for (size_t at = function->st_size, length = 0; at < JUMP_SIZE; at += length)
    if (!(length = padding_length(code + at, WINDOW - at))) return false;
  return true;
}

static bool no_room(survey *result, const char *name) {
  return obstacle(result,
                  "its libuv is packed too tightly for a jump at %.80s; build it with "
                  "-falign-functions=16 and without code folding, or link it to libuv.so",
                  name);
}

static int by_origin(const void *left, const void *right) {
  uint64_t a = ((const jump *)left)->from, b = ((const jump *)right)->from;
  return (a > b) - (a < b);
}

static bool list_jumps(survey *result, const elf_image *host, const elf_image *layer) {
  result->jump_count = 0;
  for (size_t i = 0; i < layer->symbol_count; i++) {
    const Elf64_Sym *ours = &layer->symbols[i];
    const char *name = elf_name(layer, ours);
    const Elf64_Sym *theirs =
        elf_is_function(ours) && is_uv_name(name) ? elf_function(host, name) : NULL;
    if (!theirs || is_host_helper(name)) continue;
    if (result->jump_count == MAX_JUMPS || !has_room(host, theirs)) return no_room(result, name);
    result->jumps[result->jump_count++] = (jump){theirs->st_value, ours->st_value};
  }
  qsort(result->jumps, result->jump_count, sizeof(jump), by_origin);
  return result->jump_count > 0 || obstacle(result, "rondo's layer is damaged; reinstall rondo");
}

static int by_cover(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key, from = ((const jump *)element)->from;
  return address < from ? -1 : address - from >= JUMP_SIZE;
}

/* A jump may cover the start of no function but its own: not a neighbour, and not one that the
 * linker has folded into it. */
static bool check_uncovered(survey *result, const char *name, uint64_t address,
                            const elf_image *layer) {
  const jump *cover = bsearch(&address, result->jumps, result->jump_count, sizeof(jump), by_cover);
  if (!cover) return true;
  const Elf64_Sym *ours = elf_function(layer, name);
  return (ours && cover->from == address && cover->to == ours->st_value) || no_room(result, name);
}

static bool check_range(survey *result, const elf_image *host, const elf_image *layer, uint64_t low,
                        uint64_t span) {
  for (const Elf64_Sym *symbol = host->symbols, *end = symbol + host->symbol_count; symbol < end;
       symbol++) {
    if (symbol->st_value - low > span || !elf_is_function(symbol)) continue;
    const char *name = elf_name(host, symbol);
    if (!check_known(result, name, layer) ||
        !check_uncovered(result, name, symbol->st_value, layer))
      return false;
  }
  return true;
}

/* Node exports up to 90,000 functions, and reading all their names would take longer than the rest
 * of attaching. A linker keeps libuv's code together, but for a few cold functions, so in a large
 * table only what lies near a cluster of jumps counts. */
static bool check_neighbours(survey *result, const elf_image *host, const elf_image *layer) {
  enum { LARGE_TABLE = 10000, NEAR = 32 * 1024 };
  if (host->symbol_count < LARGE_TABLE) return check_range(result, host, layer, 0, UINT64_MAX);
  const jump *jumps = result->jumps;
  for (size_t first = 0, last = 0; first < result->jump_count; first = ++last) {
    while (last + 1 < result->jump_count && jumps[last + 1].from - jumps[last].from < 2 * NEAR)
      last++;
    uint64_t margin = first == last ? JUMP_SIZE : NEAR, low = jumps[first].from - margin;
    if (!check_range(result, host, layer, low, jumps[last].from + margin - low)) return false;
  }
  return true;
}

bool survey_for_jumps(survey *result, const elf_image *host, const elf_image *layer) {
  return check_all_exported(result, host) && check_age(result, host) &&
         list_jumps(result, host, layer) && check_neighbours(result, host, layer);
}
