/* Schedules in which a second, a day or a year ends between two reads of the date. */
#ifndef SEARCH_BOUNDARY_H
#define SEARCH_BOUNDARY_H

#include "search/history.h"

/* How far the search has come. Zeroed, it is at the start. */
typedef struct boundaries {
  uint32_t seconds, years; /* how many gaps have had one */
  uint32_t plans;
  bool year_was_last;
} boundaries;

/* Adds the decisions of the next such schedule to a usual one. False if there is none left. */
bool boundary_plan(boundaries *tried, const history *usual, rondo_schedule *schedule);

#endif
