/* A saved trace is refused, or goes through every view. */
#include "cli/trace/saved.h"
#include "fuzzer.h"
#include "served_file.h"
#include "views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  saved_trace saved;
  serve_file(SERVED_TRACE, data, size);
  if (saved_open(&saved, SERVED_TRACE) != 0) return 0;
  assert(saved_send(&saved, views_create(size % 2)) == 0);
  saved_close(&saved);
  views_check();
  return 0;
}
