#include "file_results.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/temp_dir.h"

file_results last;
static rondo_metrics noted;

void got_result(void *label, int64_t result) {
  last.result = result;
  if (label) log_text(label);
}

void got_stat(void *label, int status, const rondo_stat *stat) {
  assert_int_equal(stat == NULL, status < 0);
  if (stat) last.stat = *stat;
  got_result(label, status);
}

void got_path(void *label, int result, const char *path) {
  assert_int_equal(path == NULL, result < 0);
  (void)snprintf(last.text, sizeof last.text, "%s", path ? path : "");
  got_result(label, result);
}

void got_entries(void *label, int count, const rondo_dir_entry *entries) {
  last.text[0] = '\0';
  for (int i = 0; i < count; i++) {
    size_t used = strlen(last.text);
    (void)snprintf(last.text + used, sizeof last.text - used, "%s%s%s", i ? " " : "",
                   entries[i].name, entries[i].type == DT_DIR ? "/" : "");
  }
  got_result(label, count);
}

void got_contents(void *label, int64_t size, char *data) {
  if (data) assert_int_equal(data[size], '\0');
  got_path(label, (int)size, data);
  free(data);
}

int64_t finish(rondo_loop *loop, rondo_id id) {
  assert_ok(id);
  last.result = INT64_MIN;
  assert_ok(rondo_run(loop));
  assert_true(last.result != INT64_MIN);
  return last.result;
}

rondo_metrics metrics_of(rondo_loop *loop) {
  rondo_metrics metrics = {.size = sizeof metrics};
  assert_ok(rondo_loop_metrics(loop, &metrics));
  return metrics;
}

void note_counts(rondo_loop *loop) { noted = metrics_of(loop); }

int64_t finish_where(rondo_loop *loop, rondo_id id, bool is_inline) {
  int64_t result = finish(loop, id);
  assert_int_equal(metrics_of(loop).jobs_inline - noted.jobs_inline, is_inline);
  assert_int_equal(metrics_of(loop).jobs_pooled - noted.jobs_pooled, !is_inline);
  return result;
}

void meet_mount(rondo_loop *loop, const char *path) {
  for (int i = 0; i < 2; i++)
    assert_ok(finish(loop, rondo_file_stat(loop, path, 0, got_stat, NULL)));
}

bool inline_is_certain(void) {
  enum { UNIQUE_MOUNT_ID = 0x4000 };
  struct statx stat;
  struct statfs system;
  assert_ok(statfs(temp_dir(), &system));
  unsigned type = system.f_type;
  return (type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC) &&
         statx(AT_FDCWD, temp_dir(), 0, UNIQUE_MOUNT_ID, &stat) == 0 &&
         stat.stx_mask & UNIQUE_MOUNT_ID;
}

void need_inline(rondo_loop *loop) {
  if (!inline_is_certain()) {
    print_message("needs Linux 6.8, and /tmp on ext4, XFS or Btrfs\n");
    skip();
  }
  meet_mount(loop, temp_dir());
}

const char *patterned_file(const char *name, size_t size) {
  const char *path = temp_path(name);
  FILE *file = fopen(path, "we");
  assert_non_null(file);
  for (size_t i = 0; i < size; i++) (void)putc_unlocked((int)(i % 251), file);
  assert_int_equal(fclose(file), 0);
  return path;
}

void assert_patterned(const void *bytes, size_t size, size_t offset) {
  for (size_t i = 0; i < size; i++)
    if (((const unsigned char *)bytes)[i] != (offset + i) % 251) fail_msg("byte %zu is wrong", i);
}
