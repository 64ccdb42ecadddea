/* Surveys damaged copies of a real program. ASan sees any read outside the copy. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "attach/survey.h"
#include "support/test.h"

typedef struct file {
  unsigned char *bytes;
  size_t size;
  elf_image image;
} file;

static file host;
static survey plan;

static void load(file *into, const char *path) {
  FILE *stream = fopen(path, "rbe");
  assert_non_null(stream);
  assert_ok(fseek(stream, 0, SEEK_END));
  into->size = (size_t)ftell(stream);
  rewind(stream);
  into->bytes = malloc(into->size);
  assert_int_equal(fread(into->bytes, 1, into->size, stream), into->size);
  fclose(stream);
  assert_int_equal(elf_from_file(&into->image, into->bytes, into->size), ELF_OK);
}

static int load_host(void **state) {
  (void)state;
  load(&host, RONDO_BUILD_DIR "/tests/cli/exported_pie");
  return 0;
}

/* Whatever is accepted has its jumps within the file. */
static bool accepts(const void *bytes, size_t size) {
  elf_image image;
  if (elf_from_file(&image, bytes, size) != ELF_OK) return false;
  const char *linker = elf_interpreter(&image);
  assert_true(!linker || strlen(linker) < size);
  if (!exports_libuv(&image) || !survey_for_jumps(&plan, &image)) return false;
  for (size_t i = 0; i < plan.jump_count; i++)
    assert_non_null(elf_bytes(&image, plan.jumps[i].from, plan.jumps[i].size));
  return true;
}

static void every_exported_function_is_found_by_name(void **state) {
  (void)state;
  size_t count = 0;
  for (size_t i = 0; i < host.image.symbol_count; i++) {
    const Elf64_Sym *symbol = &host.image.symbols[i];
    if (!elf_is_function(symbol)) continue;
    assert_ptr_equal(elf_function(&host.image, elf_name(&host.image, symbol)), symbol);
    count++;
  }
  assert_true(count > 290);
  assert_null(elf_function(&host.image, "malloc"));
}

static void only_whole_names_are_helpers(void **state) {
  (void)state;
  assert_true(is_host_helper("uv_pipe"));
  assert_true(is_host_helper("uv_available_parallelism"));
  assert_false(is_host_helper("uv_pipe_init"));
  assert_false(is_host_helper("uv_init"));
  assert_false(is_host_helper("uv_"));
}

static void the_layers_names_are_sorted_and_none_is_a_helper(void **state) {
  (void)state;
  for (int index = 0; index < LAYER_FUNCTION_COUNT; index++) {
    assert_int_equal(layer_index(layer_names[index]), index);
    assert_false(is_host_helper(layer_names[index]));
  }
}

/* As GCC leaves it with -flto -fno-inline, which still clones functions. */
static void a_libuv_whose_files_are_mixed_is_refused(void **state) {
  (void)state;
  Elf64_Sym *init = (Elf64_Sym *)elf_function(&host.image, "uv_fs_poll_init");
  Elf64_Sym *stat = (Elf64_Sym *)elf_function(&host.image, "uv_fs_stat");
  Elf64_Sym saved = *stat;
  stat->st_value = init->st_value + 1;
  assert_false(survey_calls(&plan, &host.image));
  *stat = saved;
  assert_true(survey_calls(&plan, &host.image));
}

static void folded_functions_are_refused(void **state) {
  (void)state;
  Elf64_Sym *folded = (Elf64_Sym *)elf_function(&host.image, "uv_sleep");
  Elf64_Sym saved = *folded;
  folded->st_value = elf_function(&host.image, "uv_stop")->st_value;
  assert_false(accepts(host.bytes, host.size));
  assert_non_null(strstr(plan.obstacle, "uv_sleep"));
  *folded = saved;
  assert_true(accepts(host.bytes, host.size));
}

static void a_cut_file_is_refused(void **state) {
  (void)state;
  for (size_t size = 1; size < 100000; size += 1 + size / 16) {
    void *copy = memcpy(malloc(size), host.bytes, size);
    assert_false(accepts(copy, size));
    free(copy);
  }
}

/* In the headers and the hash table, in the symbols, or in the dynamic section. */
static size_t choose_offset(unsigned *seed) {
  int place = rand_r(seed) % 3;
  if (place < 2) return (size_t)rand_r(seed) % (place ? 20000 : 1100);
  const Elf64_Phdr *segment = host.image.segments;
  while (segment->p_type != PT_DYNAMIC) segment++;
  return segment->p_offset + (size_t)rand_r(seed) % segment->p_filesz;
}

static void damage_is_never_followed_out_of_the_file(void **state) {
  (void)state;
  static const uint64_t extremes[] = {0, 1, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
  unsigned seed = 1, refused = 0;
  for (int round = 0; round < 2000; round++) {
    unsigned char *at = host.bytes + choose_offset(&seed) / 4 * 4, saved[8];
    uint64_t value = round % 2 ? extremes[rand_r(&seed) % 6] : (uint64_t)rand_r(&seed) % host.size;
    memcpy(saved, at, sizeof saved);
    memcpy(at, &value, rand_r(&seed) % 2 ? 4 : 8);
    refused += !accepts(host.bytes, host.size);
    memcpy(at, saved, sizeof saved);
  }
  assert_in_range(refused, 50, 1950);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_exported_function_is_found_by_name),
      cmocka_unit_test(only_whole_names_are_helpers),
      cmocka_unit_test(the_layers_names_are_sorted_and_none_is_a_helper),
      cmocka_unit_test(a_libuv_whose_files_are_mixed_is_refused),
      cmocka_unit_test(folded_functions_are_refused),
      cmocka_unit_test(a_cut_file_is_refused),
      cmocka_unit_test(damage_is_never_followed_out_of_the_file),
  };
  return cmocka_run_group_tests(tests, load_host, NULL);
}
