/* A run has only one new year, but a second may end in each of its tests. So runs of the two sorts
 * take turns. The long gaps come first, since a real boundary is likelier to fall in one. */
#include "search/boundary.h"

#include <stdlib.h>
#include <time.h>

#include "schedule/clock_reads.h"

/* Each moves the date on by up to a second. */
enum { SECONDS_PER_RUN = 8 };

typedef struct gap {
  const rondo_choice *entry;
  uint32_t rank; /* among those of its scope */
} gap;

static int by_rank_and_length(const void *one, const void *other) {
  const gap *a = one, *b = other;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  if (a->entry->action != b->entry->action) return b->entry->action - a->entry->action;
  return a->entry < b->entry ? -1 : 1;
}

/* The longest of each scope, then the second longest of each, and so on. */
static uint32_t list_gaps(const history *usual, gap *gaps) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < usual->choice_count; i++)
    if (choice_is_gap(&usual->choices[i])) gaps[count++] = (gap){&usual->choices[i], 0};
  qsort(gaps, count, sizeof *gaps, by_rank_and_length);
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t before = i; before-- && !gaps[i].rank;)
      if (gaps[before].entry->parent == gaps[i].entry->parent) gaps[i].rank = gaps[before].rank + 1;
  qsort(gaps, count, sizeof *gaps, by_rank_and_length);
  return count;
}

static void end_second(rondo_schedule *schedule, const rondo_choice *entry) {
  rondo_schedule_decide(schedule, entry->parent, entry->amount);
  if (entry->source) rondo_schedule_decide(schedule, entry->source, 1);
}

/* Shrinking then finds whether the end of a day, or of a second, is enough. */
static void end_year(rondo_schedule *schedule, const rondo_choice *entry, bool is_local) {
  end_second(schedule, entry);
  rondo_schedule_decide(schedule, DAY_END_KEY, 2 * entry->age + is_local);
  rondo_schedule_decide(schedule, YEAR_END_KEY, 2 * entry->age + is_local);
}

static unsigned count_midnights(void) {
  struct tm local = {0};
  localtime_r(&(time_t){time(NULL)}, &local);
  return local.tm_gmtoff ? 2 : 1;
}

bool boundary_plan(boundaries *tried, const history *usual, rondo_schedule *schedule) {
  gap *gaps = calloc(usual->choice_count + 1, sizeof *gaps);
  if (!gaps) return false;
  uint32_t count = list_gaps(usual, gaps), midnights = count ? count_midnights() : 0;
  bool has_seconds = tried->seconds < count && count > 1 && !gaps[1].rank;
  bool has_year = tried->years < count * midnights;
  tried->year_was_last = has_year && (!has_seconds || (tried->seconds && !tried->year_was_last));
  if (tried->year_was_last) {
    end_year(schedule, gaps[tried->years / midnights].entry, tried->years % midnights);
    tried->years++;
  } else if (has_seconds) {
    for (unsigned i = 0; i < SECONDS_PER_RUN && tried->seconds < count; i++) {
      const rondo_choice *entry = gaps[tried->seconds].entry;
      if (schedule_find(schedule, entry->parent)) break;
      end_second(schedule, entry);
      tried->seconds++;
    }
  }
  free(gaps);
  tried->plans++;
  return has_seconds || has_year;
}
