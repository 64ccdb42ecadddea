/* Works out what the records only imply: which request each callback served, where a request's
 * time went, and what each await waited for. */
#ifndef CLI_TRACE_CAUSES_H
#define CLI_TRACE_CAUSES_H

#include "track.h"

/* Fills in the items' `request` and `settler`, and the track's requests. */
void causes_find(track *track);

#endif
