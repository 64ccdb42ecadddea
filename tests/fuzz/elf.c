/* Everything that reads an ELF file, or a script's first line, stays within its bytes. */
#include "cli/program.h"
#include "fuzzer.h"
#include "observe/symbol.c" /* NOLINT(bugprone-suspicious-include): its reader is private. */
#include "served_file.h"
#include "uv/attach/survey.h"

/* A jump is written over each function that the survey lists. */
static void check_survey(const elf_image *image) {
  static survey result;
  survey_for_binding(&result, image);
  if (!survey_for_jumps(&result, image)) return;
  for (size_t i = 0; i < result.jump_count; i++)
    assert(elf_bytes(image, result.jumps[i].from, JUMP_SIZE));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  elf_image image;
  if (elf_from_file(&image, data, size) == ELF_OK) check_survey(&image);

  serve_file("/proc/self/exe", data, size);
  program_find(&(program){0}, "/proc/self/exe");

  search wanted = {.offset =
                       image.symbol_count ? image.symbols[image.symbol_count - 1].st_value : 0};
  search_file(&wanted, &(elf_file){(const char *)data, size});
  assert(!wanted.name || strlen(wanted.name) < size);
  return 0;
}
