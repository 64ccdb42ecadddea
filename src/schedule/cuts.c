#include "schedule/cuts.h"

#include <string.h>

static uint32_t inside_a_character(const unsigned char *bytes, uint32_t size) {
  for (uint32_t i = 1; i < size; i++)
    if (bytes[i - 1] >= 0xc2 && (bytes[i] & 0xc0) == 0x80) return i;
  return 0;
}

/* Of an HTTP message, and not of its framing if it comes in chunks. */
static uint32_t middle_of_body(const unsigned char *bytes, uint32_t size) {
  static const char gap[] = "\r\n\r\n", last_chunk[] = "\r\n0\r\n\r\n";
  const unsigned char *body = memmem(bytes, size, gap, strlen(gap)), *end = bytes + size;
  if (!body) return 0;
  body += strlen(gap);
  const unsigned char *chunks_end =
      memmem(body, (size_t)(end - body), last_chunk, strlen(last_chunk));
  if (chunks_end) {
    end = chunks_end;
    body = (const unsigned char *)memchr(body, '\n', (size_t)(end - body) + 2) + 1;
  }
  return body < end ? (uint32_t)(body - bytes + (end - body) / 2) : 0;
}

unsigned cuts_find(const unsigned char *bytes, uint32_t size, uint32_t pieces[MAX_CUTS]) {
  const uint32_t cuts[MAX_CUTS] = {
      1, size / 2, middle_of_body(bytes, size), inside_a_character(bytes, size), size - 1, size};
  unsigned count = 0;
  for (uint32_t done = 0; done < size;) {
    uint32_t next = size;
    for (unsigned i = 0; i < MAX_CUTS; i++)
      if (cuts[i] > done && cuts[i] < next) next = cuts[i];
    pieces[count++] = next - done;
    done = next;
  }
  return count;
}
