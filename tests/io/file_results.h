/* Running one file operation to its end, and seeing where it ran. */
#ifndef IO_FILE_RESULTS_H
#define IO_FILE_RESULTS_H

#include "support/loop_fixture.h"

/* What the callbacks below were last given. */
typedef struct file_results {
  int64_t result;
  rondo_stat stat;
  char text[4096]; /* a path, the start of a file, or names with "/" after those of directories */
} file_results;

extern file_results last;

/* Each also logs its context, unless that is NULL. */
void got_result(void *label, int64_t result);
void got_stat(void *label, int status, const rondo_stat *stat);
void got_path(void *label, int result, const char *path);
void got_entries(void *label, int count, const rondo_dir_entry *entries);
void got_contents(void *label, int64_t size, char *data);

/* Checks that the operation was accepted, runs the loop, and gives the result. */
int64_t finish(rondo_loop *loop, rondo_id id);

rondo_metrics metrics_of(rondo_loop *loop);

/* Each gives the result of `call`, and fails the test if that ran in the other place. */
#define finish_inline(loop, call) (note_counts(loop), finish_where(loop, call, true))
#define finish_pooled(loop, call) (note_counts(loop), finish_where(loop, call, false))
void note_counts(rondo_loop *loop);
int64_t finish_where(rondo_loop *loop, rondo_id id, bool is_inline);

/* The first operation on a mount goes to the pool. This is that operation. */
void meet_mount(rondo_loop *loop, const char *path);

/* Whether the temporary directory is on a disk, and the kernel is at least Linux 6.8. Before that,
 * an operation goes to the pool now and then. */
bool inline_is_certain(void);

/* Meets the temporary directory's mount, or skips the test. */
void need_inline(rondo_loop *loop);

/* Makes a file in the temporary directory whose byte at n is n % 251, and gives its path. */
const char *patterned_file(const char *name, size_t size);
void assert_patterned(const void *bytes, size_t size, size_t offset);

#endif
