/* The form in which the page holds a trace: about a fiftieth of the JSON, and quick to read.
 * viewer/unpack.js is the other side. A page carries its own reader, so the form may change.
 *
 * It is the Base64 of a zlib stream of entries. A number is a varint, and a text is its size and
 * its bytes. An entry starts with a number:
 *
 *   0      A text of JSON: an event as it is or, last of all, {"rondo": ...}.
 *   1      A text of JSON: the next shape. That is an event without the numbers that vary and
 *          without its `text`. Its `numbers` has [name, slot, scale] for each of those numbers.
 *   2 + N  An event of shape N. For each of its numbers follows how much the slot's value changes,
 *          with the sign in the lowest bit; the number is that value over `scale`. Then comes its
 *          `text`, if it is output. */
#ifndef CLI_TRACE_PACKING_H
#define CLI_TRACE_PACKING_H

#include <jansson.h>

typedef struct packer packer;

/* `write` gets the result in pieces. */
packer *packer_create(void (*write)(void *context, const char *bytes, size_t size), void *context);

void packer_add(packer *packer, const json_t *event);

/* `about` is the trace's "rondo" object. Frees the packer. */
void packer_finish(packer *packer, const json_t *about);

#endif
