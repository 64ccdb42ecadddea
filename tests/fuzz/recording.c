/* A recording, which the traced program could have overwritten, goes through every view. */
#include <errno.h>

#include "cli/trace/recorded.h"
#include "fuzzer.h"
#include "served_file.h"
#include "views.h"

/* The linker sends posix_spawnp here, so that no addr2line runs on a path from the input. */
int __wrap_posix_spawnp(void) { return ENOENT; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  serve_file(RECORDING_DIR "/loop-1", data, size);
  assert(recorded_send(RECORDING_DIR, NULL, NULL, views_create(size % 2)) == 0);
  views_check();
  return 0;
}
