/* Makes the contrary schedule the opposite of the usual run. By itself it lets the last operation
 * to begin go first. That is no change where the last to begin usually ends first anyway, as a stat
 * does after a readFile; so those get ranks. */
#ifndef SEARCH_REVERSAL_H
#define SEARCH_REVERSAL_H

#include "search/history.h"

void reversal_plan(const history *usual, rondo_schedule *schedule);

#endif
