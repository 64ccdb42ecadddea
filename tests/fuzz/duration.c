/* A duration is refused, or is at most a year and means the same in capitals and among spaces. */
#include "cli/duration.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size), *variant = NULL;
  assert(text && asprintf(&variant, "\t%s \r\n", text) > 0);
  for (char *each = variant; *each; each++) *each = (char)toupper((unsigned char)*each);
  rondo_time duration = 0, again = 0;
  bool accepted = !duration_parse(text, &duration);
  assert(accepted == !duration_parse(variant, &again) && duration == again);
  assert(accepted ? duration <= 365 * 24 * 3600 * RONDO_SECOND : duration == 0);
  free(variant);
  free(text);
  return 0;
}
