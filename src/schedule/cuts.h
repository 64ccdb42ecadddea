/* Where to cut bytes so that a reader which expects them whole will notice. */
#ifndef SCHEDULE_CUTS_H
#define SCHEDULE_CUTS_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_CUTS = 6 };

/* Fills in the sizes of the pieces, of which there are at least 2 if `size` is, and gives their
 * number. Stored tokens depend on this. */
unsigned cuts_find(const unsigned char *bytes, uint32_t size, uint32_t pieces[MAX_CUTS]);

#endif
