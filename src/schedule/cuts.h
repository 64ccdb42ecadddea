/* Where to cut bytes so that a reader which expects them whole will notice. */
#ifndef SCHEDULE_CUTS_H
#define SCHEDULE_CUTS_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_CUTS = 6 };

/* Fills in the sizes of the pieces, of which there are at least 2 if `size` is, and gives their
 * number. Stored tokens depend on this. */
unsigned cuts_find(const unsigned char *bytes, uint32_t size, uint32_t pieces[MAX_CUTS]);

/* Where one write may have ended and the next begun, or 0. A line is taken to be written whole. */
uint32_t cuts_guess_seam(const unsigned char *bytes, uint32_t size);

#endif
